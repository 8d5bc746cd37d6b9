"""Run a chapter with papermill."""

import logging
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from fslib.errors import InputError, WorkError
from fslib.publish.chapters import Chapter

log = logging.getLogger("fslib")


def execute(chapter: Chapter, values: dict[str, Any]) -> NotebookNode:
    """Run it in the working directory, so that the user's relative paths hold."""
    log.warning("Running %s", chapter.name)
    with TemporaryDirectory() as scratch:
        source = Path(scratch) / "chapter.ipynb"
        nbformat.write(chapter.notebook(), source)
        # Without kernel_dirs, a user's own python3 kernel would replace this interpreter.
        kernel = AsyncKernelManager(
            kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[])
        )
        if os.name == "posix":
            kernel.transport, kernel.ip = "ipc", str(Path(scratch) / "kernel")
        try:
            notebook = papermill.execute_notebook(source, None, values, progress_bar=False, km=kernel)
        except papermill.PapermillExecutionError as error:
            if error.ename == InputError.__name__:
                raise InputError(f"Chapter {chapter.name}: {error.evalue}") from error
            cause = f"{error.ename}: {error.evalue}\nin this cell:\n{error.source}"
            raise WorkError(f"Chapter {chapter.name} failed, and the site is unchanged. {cause}") from error
        except DeadKernelError as error:
            raise WorkError(f"Chapter {chapter.name} was killed, and the site is unchanged.") from error
        finally:
            if kernel.has_kernel:
                run_sync(kernel.shutdown_kernel)(now=True)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                log.warning("%s: %s", chapter.name, output.text.rstrip())
    return notebook
