// The types that the scripts in pages/ share. It lies outside that folder, so it is neither served nor packaged.

/** What the pages use of the server's answers. Each interface has the name of its schema in /openapi.json. */
declare namespace Api {
  type Values = Record<string, string | null>;
  type Polygon = [number, number][];
  type State = "accepted" | "waiting" | "confirmed" | "rejected" | "failed";

  interface CashLetterItem {
    kind: string;
    return_reason?: string;
    amount: string | null;
    warnings: string[];
  }

  interface Source {
    path: string | null;
    page: number;
    item: number;
    x9?: CashLetterItem;
    warnings?: string[];
  }

  interface Amount {
    value: string | null;
    alternatives: { value: string }[];
  }

  interface FieldResult extends Amount {
    polygon: Polygon | null;
  }

  interface MicrResult extends FieldResult {
    amount: string | null;
  }

  interface Enclosure {
    source: Source;
  }

  interface Back extends Enclosure {
    text: string | null;
  }

  interface Payer {
    id: string;
    name: string | null;
  }

  interface Payers {
    payers: Payer[];
    has_table: boolean;
  }

  interface IssuedCheck {
    amount: string | null;
    payee: string | null;
  }

  interface InvoiceRow {
    invoice: string | null;
    amount: string;
  }

  interface ShownRow {
    invoice: string;
    amount: string;
    note: string;
    fault: string | null;
  }

  interface Application {
    rows: ShownRow[];
    summary: string;
    is_whole: boolean;
    offers: InvoiceRow[][];
    open: ShownRow[];
  }

  /** The schema `Record`, a name that TypeScript has taken. */
  interface CheckRecord {
    source: Source;
    reasons: string[];
    amount: Amount;
    amount_limit?: string;
    fields: { [name: string]: FieldResult | undefined; micr?: MicrResult };
    polygon: Polygon | null;
    back: Back | null;
    enclosures?: Enclosure[];
    remittance?: InvoiceRow[];
    payer_offers?: Payer[];
    issued?: IssuedCheck;
    error: { message: string } | null;
  }

  interface Part {
    fund: string;
    amount: string;
  }

  interface Change {
    action: "confirmed" | "rejected" | "undone";
    made_by: string;
    made_at: string;
  }

  interface Item {
    id: string;
    batch_id: string;
    batch_name: string;
    state: State;
    blind: boolean;
    version: number;
    record: CheckRecord;
    corrections: Values;
    reviewed_by: string | null;
    reason: string | null;
    duplicate_of: string | null;
    width: number | null;
    height: number | null;
    history: Change[];
    currency: string | null;
    group: string;
    counted: boolean;
    values: Values;
    splits: Part[];
    payer_matched_by: "account" | "name" | "reviewer" | "invoice" | null;
    applied: InvoiceRow[] | null;
    applied_by: "stub" | "memo" | "amount" | "reviewer" | null;
    flags: string[];
    reasons: string[];
    obstacles: string[];
    in_doubt: string[];
    sent_in: string | null;
    return_of: string | null;
    returned_as: string | null;
    notes: Record<string, string>;
    date_order: "mdy" | "dmy" | null;
  }

  interface Found {
    items: Item[];
    more: boolean;
  }

  interface Turn {
    item: Item | null;
    ahead: Item[];
    waiting: number;
    taken: boolean;
  }

  interface Decision {
    verdict: "confirmed" | "rejected";
    values: Values;
    splits?: Part[];
    applied?: InvoiceRow[] | null;
    reason?: string | null;
    despite?: string[];
    despite_duplicate: boolean;
  }

  interface Question {
    text: string;
    field?: string | null;
    flag?: string | null;
    amounts: Record<string, string>;
    way_on: string;
  }

  interface Preview {
    values: Values;
    splits: Part[];
    applied: InvoiceRow[] | null;
    application: Application | null;
    mistake: { field: string; text: string } | null;
    despite: string[];
    questions: Question[];
    echoes: Record<string, string>;
  }

  interface Schema {
    fields: Record<string, { holds: string; label: string; on_desk: boolean }>;
    causes: Record<
      string,
      { sentence: string; field: string | null; tells_amount: boolean; leave_out_as: string | null }
    >;
    formats: Record<string, { button: string; kind: string; suffix: string }>;
    leave_out_as: string[];
    micr_keys: Record<string, string>;
    side_pattern: string;
  }

  interface Total {
    currency: string;
    group: string;
    items: number;
    total: string;
    without_amount: number;
  }

  interface Batch {
    id: string;
    version: number;
    name: string;
    expected_total: string | null;
    expected_count: number | null;
    created_by: string;
    created_at: string;
    closed_by: string | null;
    closed_at: string | null;
    counts: Record<State, number>;
    checks: number;
    being_read: number;
    awaited: number;
    payer: string | null;
    payers: number;
    totals: Total[];
    balance: string;
  }

  interface Hint {
    text: string;
    items: { id: string; place: string }[];
  }

  interface FundTotal {
    currency: string;
    fund: string;
    total: string;
  }

  interface WholeBatch extends Batch {
    remarks: string[];
    hints: Hint[];
    awaited_files: string[];
    funds: FundTotal[];
    offset: number;
    items: Item[];
  }

  interface Batches {
    batches: Batch[];
  }

  interface Obstacle {
    id: string | null;
    place: string;
    cause: string;
    field: string | null;
    code: string | null;
  }

  interface Obstacles {
    cautions: string[];
    obstacles: Obstacle[];
  }

  interface Letter {
    id: string;
    is_resend: boolean;
    total: string;
    item_ids: string[];
    made_by: string;
    made_at: string;
  }

  interface Accuracy {
    model: string;
    reviewed: number;
    wrong: number;
    error_bound: number;
  }

  interface Accuracies {
    models: Accuracy[];
  }

  interface StandingTable {
    name: string;
    rows: number;
    standing_since: string;
  }

  interface Remembered {
    account: string;
    name_read: string | null;
    payer_id: string;
    payer_name: string | null;
  }

  interface Choices {
    choices: Remembered[];
  }

  type OfficeTable = Record<string, unknown>;

  interface Office {
    bank: OfficeTable | null;
    books: { income_account: string; funds: Record<string, string> };
    from_file: string[];
  }

  interface Setup {
    model: string | null;
    payer_table: StandingTable | null;
    issued: StandingTable | null;
    invoices: StandingTable | null;
    funds: string[];
    columns: string | null;
    duplex: boolean;
    refer_on: string[];
    warnings?: string[];
  }
}

/** The answer of /session. */
interface Session {
  name: string | null;
  seconds_left: number | null;
  needs_password: boolean;
}

/** What an element may be filled with. Whatever is falsy is left out. */
type Child = Node | string | false | 0 | null | undefined | Child[];

/** An element's attributes. Those that begin with "on" are listeners. */
type Attributes = Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>;

/** A key such as "Alt+K", the words on its button, and what it does. */
type Command = [key: string, words: string, action: () => void];

/** What a clerk has typed on a sheet: the edited inputs' texts by field, and the split and the invoices if edited. */
interface Typed {
  texts: Record<string, string>;
  splits?: Api.Part[];
  applied?: Api.InvoiceRow[];
}

/** Draws one page into `view`. `id` and `detail` are from the address, and `signal` aborts when the person leaves. */
type View = (view: HTMLElement, id: string, signal: AbortSignal, detail?: string) => Promise<void>;
