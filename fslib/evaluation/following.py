"""Worker processes that do not outlive the process that started them."""

import os
import signal
import threading
import time
from typing import Any


def _follow(driver: int) -> None:
    """Leave Ctrl-C to the driver, and end when it does, even if it was killed outright."""

    def watch() -> None:
        while os.getppid() == driver:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def following() -> dict[str, Any]:
    """The options for joblib."""
    return {"initializer": _follow, "initargs": (os.getpid(),)}
