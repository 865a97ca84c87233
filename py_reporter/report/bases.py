"""The `inputs` line: writing the bases of all results as one line, and reading them back."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, groupby

from py_reporter.errors import InputError
from py_reporter.inputs import Basis, DryRun, Input, InputKind, InputSet
from py_reporter.report.lines import BasisEntry, DryRunEntry, InputFile, Inputs
from py_reporter.system.resources import COMMAND


def _version(each: Input) -> tuple[str, str, str, bool]:
    return each.package, each.file, each.source_hash, each.optional


def inputs_line(bases: Sequence[Basis], renewed: Mapping[Input, Input]) -> Inputs:
    """Each of the `renewed` inputs is written as its new self."""
    lists = _numbered(basis.dry_runs for basis in bases if basis.dry_runs)
    dry_runs = _numbered(dry_run for listed in lists for dry_run in listed)
    sets = _numbered(chain(*(basis.sets for basis in bases), *(run.sets for run in dry_runs)))
    used: set[Input] = set().union(*sets)
    inputs = sorted({renewed.get(each, each) for each in used}, key=lambda each: (_version(each), each))
    numbers = _numbered(inputs)
    numbers |= {old: numbers[renewed[old]] for old in used & renewed.keys()}
    return Inputs(
        [_file_entry(list(same)) for _, same in groupby(inputs, _version)],
        [_packed(map(numbers.__getitem__, each), len(inputs)) for each in sets],
        [DryRunEntry(run.file, [sets[s] for s in run.sets], run.project, run.sees_all, run.fails) for run in dry_runs],
        [[dry_runs[run] for run in listed] for listed in lists],
        [BasisEntry([sets[s] for s in basis.sets], lists.get(basis.dry_runs), list(basis.reaching)) for basis in bases],
    )


def _numbered[T](items: Iterable[T]) -> dict[T, int]:
    return {item: number for number, item in enumerate(dict.fromkeys(items))}


def _file_entry(inputs: Sequence[Input]) -> InputFile:
    package, file, source_hash, optional = _version(inputs[0])
    hashes = {kind.value: [each.hash for each in same] for kind, same in groupby(inputs, lambda each: each.kind)}
    fingerprint = max(each.fingerprint for each in inputs)
    return InputFile(file, hashes, source_hash, optional, fingerprint, package)


def _packed(numbers: Iterable[int], count: int) -> bytes:
    """A byte for each input, 1 if it is in the set, compressed."""
    flags = bytearray(count)
    for number in numbers:
        flags[number] = 1
    return zlib.compress(flags.rstrip(b"\0"))


def decoded_bases(line: Inputs) -> list[Basis]:
    try:
        inputs = [each for entry in line.files for each in _inputs_of(entry)]
        sets = [_unpacked(packed, inputs) for packed in line.sets]
        dry_runs = [
            DryRun(run.file, run.project, tuple(sets[at] for at in run.sets), run.sees_all, run.fails)
            for run in line.dry_runs
        ]
        lists = {number: tuple(dry_runs[at] for at in listed) for number, listed in enumerate(line.dry_run_lists)}
        return [
            Basis(
                tuple(sets[at] for at in basis.sets),
                () if basis.dry_runs is None else lists[basis.dry_runs],
                tuple(basis.reaching),
            )
            for basis in line.bases
        ]
    except (LookupError, ValueError, zlib.error) as error:
        cure = f"Restore the file, or delete it and `{COMMAND} run`."
        raise InputError(f"the report's inputs line is damaged, or from a later version. {cure}") from error


def _inputs_of(entry: InputFile) -> Iterator[Input]:
    for kind in sorted(map(InputKind, entry.hashes)):  # A tool such as jq may have put them in another order.
        fingerprint = entry.fingerprint if kind in (InputKind.TESTS, InputKind.SNAPSHOTS) else b""
        for each in entry.hashes[kind]:
            yield Input(entry.file, kind, each, entry.source_hash, entry.optional, fingerprint, entry.package)


def _unpacked(packed: bytes, inputs: Sequence[Input]) -> InputSet:
    unpacker = zlib.decompressobj()
    flags = unpacker.decompress(packed, len(inputs) + 1)
    if len(flags) > len(inputs) or not unpacker.eof:
        raise ValueError("the set does not fit the inputs")
    return frozenset(compress(inputs, flags))
