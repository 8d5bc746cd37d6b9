"""Write files into a folder, replacing only those that fslib wrote there and nobody has edited since."""

import json
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from fslib.atomic import write_atomically
from fslib.errors import InputError, is_full_disk, listed
from fslib.hashing import digest_of_bytes, digest_of_file

_STAGING = ".staging-"
_MARK = "made-by-fslib"  # so that a folder of the user's is never taken for a staging folder
_LOCK = "lock"

Record = dict[str, list[str]]  # each file's hash; two while it is being replaced


@dataclass(frozen=True)
class Output:
    """The files of one kind that fslib keeps in a folder. A hidden record there has their hashes."""

    folder: Path
    kind: str

    @property
    def _record(self) -> Path:
        return self.folder / f".fslib-{self.kind}.json"

    def check_not_foreign(self) -> None:
        """For a folder that is fslib's as a whole, such as a site: refuse one that holds something else."""
        is_in_use = self.folder.is_file() or (self.folder.exists() and any(self.folder.iterdir()))
        if is_in_use and not self._record.exists():
            raise InputError(
                f"{self.folder} was not written by fslib, and would be replaced. Move it, or use another "
                "--out."
            )

    def check(self, names: Collection[str] = ()) -> None:
        """Refuse before the work starts, if writing files of these names would be refused after it."""
        self._check_unedited(self._recorded(), names)

    def write(self, files: Mapping[str, bytes], keep_others: bool = False) -> None:
        """Put these in place of the recorded files. With ``keep_others``, those of other names stay."""
        old = self._recorded()
        new = {name: [digest_of_bytes(content)] for name, content in files.items()}
        # A file that is already what it should be loses nothing, whoever wrote it.
        unchanged = {name: new[name] for name in new if digest_of_file(self.folder / name) in new[name]}
        old |= unchanged
        self._check_unedited(old, new)
        changed = [name for name in new if name not in unchanged]

        with staging_folder(self.folder) as stage:
            # All are written before any is replaced, so a full disk leaves the folder as it was.
            for number, name in enumerate(changed):
                (stage / str(number)).write_bytes(files[name])
            # Own both versions of each for now, so that a command that is killed here can be repeated.
            self._save(old | {name: old.get(name, []) + new[name] for name in changed})
            for number, name in enumerate(changed):
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(stage / str(number), self.folder / name)

        if keep_others:
            new = old | new
        for name in old.keys() - new.keys():
            (self.folder / name).unlink()
        self._save(new)

    def _recorded(self) -> Record:
        """The recorded files that are still there. A record cannot claim one outside its folder."""
        if not self._record.exists():
            return {}
        try:
            record = dict(json.loads(self._record.read_bytes()))
        except (ValueError, TypeError) as error:
            raise _not_ours([self._record]) from error
        home = self.folder.resolve()
        paths = {name: (home / name).resolve() for name in record}
        return {
            name: record[name] for name, path in paths.items() if path.is_relative_to(home) and path.is_file()
        }

    def _check_unedited(self, record: Record, incoming: Collection[str]) -> None:
        in_the_way = []
        for name in sorted({*record, *incoming}):
            path = self.folder / name
            if path.exists() and digest_of_file(path) not in record.get(name, ()):
                in_the_way.append(path)
        if in_the_way:
            raise _not_ours(in_the_way)

    def _save(self, record: Record) -> None:
        write_atomically(self._record, json.dumps(record, sort_keys=True).encode())


def site_in(out: Path) -> Output:
    """The pages of a built book, or of a report."""
    site = Output(out / "html", "files")
    site.check_not_foreign()
    return site


def _not_ours(paths: list[Path]) -> InputError:
    is_not, it = ("it is not", "it") if len(paths) == 1 else ("they are not", "them")
    return InputError(
        f"{listed(paths)} would be replaced, and {is_not} as fslib wrote {it}. Move {it}, or use another "
        "--out."
    )


@contextmanager
def staging_folder(out: Path) -> Iterator[Path]:
    """A temporary folder on the same disk, so that files move from it in one step."""
    with ExitStack() as stack:
        try:
            out.mkdir(parents=True, exist_ok=True)
            _clear_abandoned(out)
            folder = Path(stack.enter_context(TemporaryDirectory(prefix=_STAGING, dir=out.resolve())))
            # The system frees the lock however its holder ends, which tells the next command that it has.
            stack.enter_context(FileLock(folder / _LOCK))
            (folder / _MARK).touch()
        except OSError as error:
            if is_full_disk(error):
                raise
            raise InputError(f"Cannot write in {out}: {error.strerror}. Use another --out.") from error
        yield folder


def _clear_abandoned(out: Path) -> None:
    """Remove the staging folders of commands that were killed. One that still runs holds its lock."""
    for mark in out.glob(f"{_STAGING}*/{_MARK}"):
        with suppress(Timeout), FileLock(mark.with_name(_LOCK), blocking=False):
            shutil.rmtree(mark.parent, ignore_errors=True)
