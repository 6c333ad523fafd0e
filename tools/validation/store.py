"""Keeps what the runs measured in one JSON file, so that it can be judged and drawn on another machine."""

import json
from dataclasses import asdict
from pathlib import Path

from .runs import Result

FORMAT_VERSION = 1


class FormatError(Exception):
    pass


def load(file: Path) -> dict[str, Result]:
    try:
        content = json.loads(file.read_text(encoding="utf-8"))
        if content["format_version"] == FORMAT_VERSION:
            return {name: Result(**fields) for name, fields in content["runs"].items()}
    except (ValueError, KeyError, TypeError):
        pass
    raise FormatError(f"{file} does not hold measurements of format {FORMAT_VERSION}; name a file that --data wrote")


def save(file: Path, results: dict[str, Result]) -> None:
    """Writes one run per line, so that a rerun changes only its own lines."""
    runs = ",\n".join(f"{json.dumps(name)}: {json.dumps(asdict(results[name]))}" for name in sorted(results))
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f"{file.name}.part")
    draft.write_text(f'{{"format_version": {FORMAT_VERSION}, "runs": {{\n{runs}\n}}}}\n', encoding="utf-8")
    draft.replace(file)
