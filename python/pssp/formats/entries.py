"""Ids for the chains of structures, of which one file may hold several, joined end to end."""

from collections.abc import Sequence

from pssp.formats.document import Document


def entry_ids(document: Document, names: Sequence[str]) -> list[str]:
    """The file's name for a single entry; for several, their own names if these tell them apart."""
    names = ["_".join(name.split()) for name in names]
    if len(names) > 1 and all(names) and len(set(names)) == len(names):
        return names
    return [document.nth_id(count, len(names)) for count in range(1, len(names) + 1)]


def chain_id(entry_id: str, chain: str) -> str:
    return f"{entry_id}_{chain}" if chain else entry_id
