"""Run a chapter with papermill."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
from joblib import cpu_count
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from fslib.book.site.chapters import Chapter
from fslib.book.site.pages import notice_only
from fslib.errors import InputError, NotApplicable, WorkError

log = logging.getLogger("fslib")


def execute_all(
    requests: list[tuple[Chapter, dict[str, Any]]], environment: dict[str, str]
) -> dict[str, NotebookNode]:
    """Run chapters side by side. If one fails, or we are stopped, the others are ended."""
    # Without kernel_dirs, a user's own python3 kernel would replace this interpreter.
    specs = KernelSpecManager(kernel_dirs=[])
    kernels = [AsyncKernelManager(kernel_name="python3", kernel_spec_manager=specs) for _ in requests]
    pool = ThreadPoolExecutor(min(cpu_count(), 4))
    names = {
        pool.submit(_execute, chapter, values, kernel, environment): chapter.name
        for (chapter, values), kernel in zip(requests, kernels, strict=True)
    }
    try:
        return {names[done]: done.result() for done in as_completed(names)}
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        logging.disable(logging.ERROR)  # each would report its kernel's death
        while not all(future.done() for future in names):  # again and again, as a kernel may be starting
            for kernel in kernels:
                process = getattr(kernel.provisioner, "process", None)
                if process:
                    process.kill()
            wait([future for future in names if not future.done()], 0.1)
        logging.disable(logging.NOTSET)


def _execute(
    chapter: Chapter, values: dict[str, Any], kernel: AsyncKernelManager, environment: dict[str, str]
) -> NotebookNode:
    """Run it in the working directory, so that the user's relative paths hold."""
    log.warning("Running %s", chapter.name)
    with TemporaryDirectory() as scratch:
        source = Path(scratch) / "chapter.ipynb"
        nbformat.write(chapter.notebook(), source)
        if os.name == "posix":
            kernel.transport = "ipc"  # which opens no port
            kernel.ip = str(Path(scratch) / "kernel")
        if kernel.kernel_spec:
            kernel.kernel_spec.env = environment
            # Or it might import another fslib than the one whose hash the build has taken.
            kernel.kernel_spec.argv.append("--IPKernelApp.ignore_cwd=True")
        try:
            notebook = papermill.execute_notebook(source, None, values, progress_bar=False, km=kernel)
        except papermill.PapermillExecutionError as error:
            if error.ename == NotApplicable.__name__:
                log.warning("%s: %s", chapter.name, error.evalue)
                return notice_only(chapter, error.evalue)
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
