-- A store as version 1 wrote it. It never changes.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('1');
CREATE TABLE batches (
	id TEXT NOT NULL,
	name TEXT NOT NULL,
	created_by TEXT NOT NULL,
	created_at DOUBLE NOT NULL,
	changed_at DOUBLE NOT NULL,
	expected_total TEXT,
	expected_count INTEGER,
	backs INTEGER NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "batches" VALUES('6ebdd79bd2904e61a2ec8ff9275f37f8','0.png and 2 more','api',1.79831652833574962618e+09,1.79831652836566543585e+09,NULL,NULL,0);
CREATE TABLE changes (
	number INTEGER NOT NULL,
	item_id TEXT NOT NULL,
	action TEXT NOT NULL,
	made_by TEXT NOT NULL,
	corrections JSON NOT NULL,
	made_at DOUBLE NOT NULL,
	PRIMARY KEY (number),
	FOREIGN KEY(item_id) REFERENCES items (id) ON DELETE CASCADE
);
INSERT INTO "changes" VALUES(1,'4cb825c9f58f45bab50cf8209da35ea2','confirmed','api','{"amount": "12.50"}',1.79831652836270689966e+09);
CREATE TABLE items (
	number INTEGER NOT NULL,
	id TEXT NOT NULL,
	batch_id TEXT NOT NULL,
	upload_id TEXT NOT NULL,
	page_id TEXT,
	duplicate_of TEXT,
	reviewed_by TEXT,
	desk TEXT,
	reviewed_at DOUBLE,
	sampled BOOLEAN NOT NULL,
	misread BOOLEAN NOT NULL,
	version INTEGER NOT NULL,
	held_until DOUBLE NOT NULL,
	corrections JSON NOT NULL,
	model TEXT NOT NULL,
	status TEXT NOT NULL,
	state TEXT NOT NULL,
	record TEXT NOT NULL,
	PRIMARY KEY (number),
	UNIQUE (id),
	FOREIGN KEY(batch_id) REFERENCES batches (id) ON DELETE CASCADE,
	FOREIGN KEY(upload_id) REFERENCES uploads (id) ON DELETE CASCADE
);
INSERT INTO "items" VALUES(1,'4cb825c9f58f45bab50cf8209da35ea2','6ebdd79bd2904e61a2ec8ff9275f37f8','fe87b03f8f516e6a9bfc387a63ae77f110441e343a6a1575869f4f9d52ae97b5','5e2a5baebee74fef84c48f53dc309349',NULL,'api',NULL,1.79831652836270689966e+09,0,1,2,0.0,'{"amount": "12.50"}','made','referred','confirmed','{"schema_version":1,"source":{"path":"0.png","page":1,"item":1},"status":"referred","reasons":["low_confidence"],"messages":["It is not sure enough."],"flags":[],"country":"us","amount":{"value":"10.00","confidence":0.9,"accepted":false,"alternatives":[{"value":"11.00","confidence":0.05}]},"fields":{"date":{"value":"2026-03-04","confidence":0.0,"accepted":false,"alternatives":[],"text":null,"polygon":null},"micr":{"value":"⑆012345672⑆ 0012345⑈","confidence":0.0,"accepted":false,"alternatives":[],"text":null,"polygon":null,"routing":"012345672","account":"0012345","serial":"0101","amount":null,"checksum_ok":null,"repaired":false},"payee":{"value":"=<img src=x onerror=\"document.title=1\">","confidence":0.0,"accepted":false,"alternatives":[],"text":null,"polygon":null,"listed":null}},"polygon":null,"model":"made","error":null}');
INSERT INTO "items" VALUES(2,'8e9fcccc960c40949af7c3527c54f00d','6ebdd79bd2904e61a2ec8ff9275f37f8','fe87b03f8f516e6a9bfc387a63ae77f110441e343a6a1575869f4f9d52ae97b5','165a3d6e20ed4e4ca972173173e9585f','4cb825c9f58f45bab50cf8209da35ea2',NULL,NULL,NULL,0,0,1,0.0,'{}','made','referred','waiting','{"schema_version":1,"source":{"path":"1.png","page":1,"item":1},"status":"referred","reasons":["duplicate"],"messages":["The same MICR line, amount and date were read in 0.png."],"flags":["duplicate"],"country":"us","amount":{"value":"10.00","confidence":0.9,"accepted":false,"alternatives":[{"value":"11.00","confidence":0.05}]},"fields":{"date":{"value":"2026-03-04","confidence":0.0,"accepted":false,"alternatives":[],"text":null,"polygon":null},"micr":{"value":"⑆012345672⑆ 0012345⑈","confidence":0.0,"accepted":false,"alternatives":[],"text":null,"polygon":null,"routing":"012345672","account":"0012345","serial":"0101","amount":null,"checksum_ok":null,"repaired":false},"payee":{"value":"=<img src=x onerror=\"document.title=1\">","confidence":0.0,"accepted":false,"alternatives":[],"text":null,"polygon":null,"listed":null}},"polygon":null,"duplicate_of":{"path":"0.png","page":1,"item":1},"model":"made","error":null}');
INSERT INTO "items" VALUES(3,'ad1a341ea618409ca72294b95876cbc9','6ebdd79bd2904e61a2ec8ff9275f37f8','fe87b03f8f516e6a9bfc387a63ae77f110441e343a6a1575869f4f9d52ae97b5',NULL,NULL,NULL,NULL,NULL,0,0,1,0.0,'{}','made','failed','failed','{"schema_version":1,"source":{"path":"2.png","page":1,"item":1},"status":"failed","reasons":[],"messages":[],"flags":[],"country":null,"amount":{"value":null,"confidence":0.0,"accepted":false,"alternatives":[]},"fields":{},"polygon":null,"model":"made","error":{"code":"unsupported_format","message":"The file is not an image, a PDF or an X9 cash letter."}}');
CREATE TABLE marks (
	mark TEXT NOT NULL,
	item_id TEXT NOT NULL,
	corrected BOOLEAN NOT NULL,
	FOREIGN KEY(item_id) REFERENCES items (id) ON DELETE CASCADE
);
INSERT INTO "marks" VALUES('1c22a3aa9b34e33908e4d782ef2a98f89384e7550c151032c297b4ebc86433b9','4cb825c9f58f45bab50cf8209da35ea2',0);
INSERT INTO "marks" VALUES('1c22a3aa9b34e33908e4d782ef2a98f89384e7550c151032c297b4ebc86433b9','8e9fcccc960c40949af7c3527c54f00d',0);
INSERT INTO "marks" VALUES('fa9ed0ed7f247b2726d9cc5d01f37c0992247aa222966a07e103990216e93138','4cb825c9f58f45bab50cf8209da35ea2',1);
CREATE TABLE pages (
	id TEXT NOT NULL,
	batch_id TEXT NOT NULL,
	width INTEGER NOT NULL,
	height INTEGER NOT NULL,
	checks INTEGER NOT NULL,
	jpeg BLOB NOT NULL,
	PRIMARY KEY (id),
	FOREIGN KEY(batch_id) REFERENCES batches (id) ON DELETE CASCADE
);
INSERT INTO "pages" VALUES('5e2a5baebee74fef84c48f53dc309349','6ebdd79bd2904e61a2ec8ff9275f37f8',10,41,1,X'FFD8FFE000104A46494600010100000100010000FFDB004300030202020202030202020303030304060404040404080606050609080A0A090809090A0C0F0C0A0B0E0B09090D110D0E0F101011100A0C12131210130F101010FFC0000B080029000A01011100FFC4001F0000010501010101010100000000000000000102030405060708090A0BFFC400B5100002010303020403050504040000017D01020300041105122131410613516107227114328191A1082342B1C11552D1F02433627282090A161718191A25262728292A3435363738393A434445464748494A535455565758595A636465666768696A737475767778797A838485868788898A92939495969798999AA2A3A4A5A6A7A8A9AAB2B3B4B5B6B7B8B9BAC2C3C4C5C6C7C8C9CAD2D3D4D5D6D7D8D9DAE1E2E3E4E5E6E7E8E9EAF1F2F3F4F5F6F7F8F9FAFFDA0008010100003F00FB028A28A28A28A28A28AFFFD9');
INSERT INTO "pages" VALUES('165a3d6e20ed4e4ca972173173e9585f','6ebdd79bd2904e61a2ec8ff9275f37f8',10,40,1,X'FFD8FFE000104A46494600010100000100010000FFDB004300030202020202030202020303030304060404040404080606050609080A0A090809090A0C0F0C0A0B0E0B09090D110D0E0F101011100A0C12131210130F101010FFC0000B080028000A01011100FFC4001F0000010501010101010100000000000000000102030405060708090A0BFFC400B5100002010303020403050504040000017D01020300041105122131410613516107227114328191A1082342B1C11552D1F02433627282090A161718191A25262728292A3435363738393A434445464748494A535455565758595A636465666768696A737475767778797A838485868788898A92939495969798999AA2A3A4A5A6A7A8A9AAB2B3B4B5B6B7B8B9BAC2C3C4C5C6C7C8C9CAD2D3D4D5D6D7D8D9DAE1E2E3E4E5E6E7E8E9EAF1F2F3F4F5F6F7F8F9FAFFDA0008010100003F00FB028A28A28A28A28AFFD9');
CREATE TABLE sign_ins (
	token_hash TEXT NOT NULL,
	name TEXT NOT NULL,
	proof TEXT NOT NULL,
	expires_at DOUBLE NOT NULL,
	PRIMARY KEY (token_hash)
);
CREATE TABLE uploads (
	id TEXT NOT NULL,
	batch_id TEXT NOT NULL,
	fingerprint TEXT NOT NULL,
	PRIMARY KEY (id),
	FOREIGN KEY(batch_id) REFERENCES batches (id) ON DELETE CASCADE
);
INSERT INTO "uploads" VALUES('fe87b03f8f516e6a9bfc387a63ae77f110441e343a6a1575869f4f9d52ae97b5','6ebdd79bd2904e61a2ec8ff9275f37f8','56da252f3fff0008b5f1c0d33b236d1bafa27c1d9fd38d0f90de04533bb610bc');
CREATE INDEX ix_uploads_batch_id ON uploads (batch_id);
CREATE INDEX ix_pages_batch_id ON pages (batch_id);
CREATE INDEX ix_items_upload_id ON items (upload_id);
CREATE INDEX ix_items_batch_id ON items (batch_id);
CREATE INDEX ix_changes_item_id ON changes (item_id);
CREATE INDEX ix_marks_item_id ON marks (item_id);
CREATE INDEX ix_batches_created_at ON batches (created_at);
CREATE INDEX ix_items_state ON items (state, number);
CREATE INDEX ix_items_desk ON items (desk);
CREATE INDEX ix_marks_mark ON marks (mark);
COMMIT;
