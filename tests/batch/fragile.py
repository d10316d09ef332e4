"""Apart from its test, since every worker that is started imports this module."""

import os
import signal
import threading

from checkreader.app.batch.workers.job import ModelInfo
from checkreader.app.inputs import Item
from checkreader.app.schema.records import Record


class Fragile:
    """A decoder and a reader that do what a file's name says."""

    def model_info(self):
        return ModelInfo("made")

    def decode(self, scan):
        self._obey(scan.source, "decoder")
        return Item(scan.source, None)

    def read(self, item, options, alone):
        self._obey(item.source, "reader")
        return [self._record(item)]

    def _record(self, item):
        if item.content:
            return Record.failed(item.source, item.content, "made")
        return Record(source=item.source, status="referred", model="made")

    def _obey(self, source, role):
        if source.path == f"kills the {role}":
            os.kill(os.getpid(), signal.SIGKILL)
        if source.path == f"hangs the {role}":
            threading.Event().wait()
