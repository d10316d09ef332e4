import pickle

from checkreader.app.batch.workers.pool import Worker


class InThisProcess(Worker):
    """A worker that costs no new interpreter. Calls and answers are still pickled, as on their way to a real one."""

    def __init__(self, make, prepare=None):
        self.make = make

    def start(self):
        self._hosted = self.make()

    def call(self, method, arguments, seconds):
        return _sent(getattr(self._hosted, method)(*_sent(arguments)))

    def stop(self):
        pass


def _sent(value):
    return pickle.loads(pickle.dumps(value))
