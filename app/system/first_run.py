"""The first run after installing compiles the graph kernels, and says so."""

import logging
from functools import cache
from importlib import import_module

NOTICE = "Compiling the graph kernels. That takes up to a minute, once after installing."


@cache
def tell_of_compiling() -> None:
    """Logs a warning when this process first compiles a kernel, and does not load it from disk."""
    from numba.core import event

    class Teller(event.Listener):
        has_told = False

        def on_start(self, _: event.Event) -> None:
            if not self.has_told:
                self.has_told = True
                logging.getLogger(__name__).warning(NOTICE)

        def on_end(self, _: event.Event) -> None:
            pass

    event.register("numba:compile", Teller())


def get_ready_to_read() -> None:
    """Does in a run's first reader what needs none of the options."""
    import_module("checkreader.app.pipeline")
    tell_of_compiling()
