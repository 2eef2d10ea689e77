"""The rules for a sequence as users paste or save it: text is one only if it is known to be one."""

import re
from collections.abc import Sequence

from pssp.alphabets import (
    SEQUENCE_LETTERS,
    STATE_SYNONYMS,
    STATES8,
    UNLABELLED,
    UNRESOLVED,
    stray_letter,
)
from pssp.errors import InputError, shorten
from pssp.formats.fasta import COMMENT_MARKS
from pssp.formats.foreign import USE_ALIGNMENT

LONGEST_SEQUENCE = 100_000
TOO_LONG = f"over the limit of {LONGEST_SEQUENCE:,} residues; split it"
STATE_LETTERS = STATES8 + UNLABELLED + UNRESOLVED + "".join(STATE_SYNONYMS)

_DNA_LENGTH, _DNA_SHARE, _DNA_BASES = 50, 0.95, 3
_SHORTEST_STATE_LINE = 4
_SHORTEST_CHAIN = 3
_NARROWEST_WRAP = 50
_NARROWEST_TITLED_LINE = 20
_VOWELS_OF_WORDS = 0.1  # the share of o and u; as amino acids, they are far rarer
_GENBANK_START, _GENBANK_END = "ORIGIN", "//"

MISSING_VALUES = {
    *("nan", "NaN", "None", "none", "null", "NULL", "N/A", "n/a", "#N/A", "<NA>"),
    *("unknown", "Unknown", "UNKNOWN", "missing", "Missing", "MISSING", "undefined"),
}
"""What programs and people write in place of a value. `NA` is a peptide, except in a table."""

# Patterns that few runs need are left as text, since compiling them slows every start.
_CODES = "ALA|ARG|ASN|ASP|CYS|GLN|GLU|GLY|HIS|ILE|LEU|LYS|MET|PHE|PRO|SER|THR|TRP|TYR|VAL|SEC|XAA"
_CODES_APART = rf"(?i)(\w{{1,3}}-)?({_CODES})([\s,-]+({_CODES}))+(-\w{{1,3}})?\*?"
_CODES_CAPITALISED = rf"({_CODES.title()})+\*?"
_CODES_JOINED = rf"({_CODES}){{4,}}"
_FEWEST_DIFFERENT_CODES = 3  # ALAALAALAALA may well be a designed peptide

_STATES_ALONE = r"(?=.*(CC|LL))(?=.*(HHHH|CEEE))[CL][HGIEBTSCL]{13,}[CL]"
_POSITION_NUMBER = r"(?<![A-Za-z\d])\d+|(?<!\d)\d++(?![A-Za-z])"
_NAME = r"(?!.*[A-Za-z]{10})(?=.*([A-Za-z][\d_|]|\d[A-Za-z]))[\w.|\s-]+"
_CHAIN_SEPARATOR = r"[/:]"

_MISSING_WORDS = "|".join(sorted({word.upper() for word in MISSING_VALUES if word.isalpha()}))
# Matches the start of all that is made of capitals alone and yet may be refused.
_SUSPECT = re.compile(
    rf"(?:{_CODES}){{2}}|[HGIEBTSCL]{{15}}|SEQUENCEUN|{_GENBANK_START}|(?:{_MISSING_WORDS})$"
)

PLAIN_PEPTIDE = rf"(?!{_SUSPECT.pattern})([A-Z]{{1,{_DNA_LENGTH - 1}}}+)"
"""A pattern for short text that is a sequence just as it stands."""


class WrongKindOfInputError(InputError):
    """Leaving such a record out would not give what the user wants, so that is never advised."""


def plain_sequence(text: str) -> str | None:
    """The sequence, if `text` is plainly one. This is quick; `None` leaves it to `sequences_in`."""
    sequence = text.removesuffix("*")
    if "\n" in sequence:
        wrapped = text.rstrip().removesuffix("*")
        if not wrapped[wrapped.rfind("\n") + 1 :].upper().strip(STATE_LETTERS):
            return None
        sequence = wrapped.replace("\n", "")
    if not (sequence.isascii() and (letters := sequence.encode()).isalpha()):
        return None
    if not letters.isupper():
        if not letters.islower():
            return None
        sequence = sequence.upper()
    if len(sequence) >= _DNA_LENGTH and (len(sequence) > LONGEST_SEQUENCE or _is_dna(sequence)):
        return None
    return None if _SUSPECT.match(sequence) else sequence


def letters_of(line: str) -> str:
    """A line without its spaces and position numbers."""
    line = line.strip()
    is_plain = line.isascii() and line.encode().isalpha()  # bytes are checked far quicker
    return line if is_plain else "".join(re.sub(_POSITION_NUMBER, "", line).split())


def sequences_in(text: str, *, allow_dna: bool = False, has_header: bool = True) -> list[str]:
    """The sequence of each chain in upper case, with any inner stop as `*`; or say why it is none.

    >>> sequences_in("1 mkvla wgsh\\n10 pep*"), sequences_in("MKVLA:GSHMW")
    (['MKVLAWGSHPEP'], ['MKVLA', 'GSHMW'])
    """
    if text.strip() in MISSING_VALUES:
        raise missing_value(text.strip())
    written_lines = _filled_lines(text)
    lines = [letters for letters in map(letters_of, written_lines) if letters]
    joined = "".join(lines)
    if not joined.isascii():
        raise _refusal(next(letter for letter in joined if not letter.isascii()))
    sequence = joined.upper().removesuffix("*" if joined.endswith("*") else ".")
    if not sequence:
        raise InputError("the sequence is empty; add it")
    if len(sequence) > LONGEST_SEQUENCE:
        raise InputError(TOO_LONG)
    if not has_header:
        _check_headerless(written_lines, lines)
    _refuse_states(lines, sequence)
    if ">" in sequence:
        raise WrongKindOfInputError("a header starts inside a line; put a line break before '>'")
    _refuse_words(written_lines, joined)
    chains = _chains(sequence, text)
    for chain in chains:
        if stray := stray_letter(chain, SEQUENCE_LETTERS):
            raise _refusal("-" if stray == "." and "-" in chain else stray)
        if not allow_dna and _is_dna(chain):
            raise InputError(
                "this looks like DNA or RNA; translate it, or pass --allow-dna if it is a protein"
            )
    return chains


def missing_value(text: str) -> InputError:
    return InputError(f"{text!r} marks a missing value; add the sequence")


def _filled_lines(text: str) -> list[str]:
    lines = [line.strip().lstrip("\ufeff") for line in text.splitlines()]
    lines = [line for line in lines if line and not line.startswith(COMMENT_MARKS)]
    if lines[:1] == [_GENBANK_START]:
        del lines[0]
    if len(lines) == 2 and len(lines[0]) == len(lines[1]) and is_disorder_line(lines[1]):
        del lines[1]
    return [line for line in lines if line != _GENBANK_END]


def is_disorder_line(line: str) -> bool:
    """Whether this is a line of CAID's reference format: 1 disordered, 0 ordered, - unknown."""
    return not line.strip("01-") and bool(line.strip("-"))


def _refusal(letter: str) -> InputError:
    if letter in "\ufffd\0":
        return InputError("not UTF-8 text; save it as plain text in UTF-8")
    remedy = f"{USE_ALIGNMENT} to predict from the alignment"
    if letter in "-~":
        return WrongKindOfInputError(
            f"{letter!r} is an alignment gap; {remedy}, or remove the gaps to predict each sequence"
        )
    if letter == ".":
        return WrongKindOfInputError(
            f"an inner '.' is a stop codon or an alignment gap; write a stop as '*', or {remedy}"
        )
    if letter in ",;":
        return InputError(f"{letter!r} is no amino acid; give each sequence a record of its own")
    return InputError(f"{letter!r} is no amino acid; remove it")


def _chains(sequence: str, text: str) -> list[str]:
    """ProteinMPNN parts the chains of a complex with `/`, and ColabFold with `:`."""
    if not (separator := re.search(_CHAIN_SEPARATOR, sequence)):
        return [sequence]
    chains = [chain.removesuffix("*") for chain in re.split(_CHAIN_SEPARATOR, sequence)]
    is_label = f"{separator[0]} " in text or not (text.isupper() or text.islower())
    if is_label or min(map(len, chains)) < _SHORTEST_CHAIN:
        raise InputError(
            f"{separator[0]!r} may part chains or follow a label; "
            "give each chain a record of its own, with nothing but its sequence"
        )
    return chains


def _is_dna(sequence: str) -> bool:
    if len(sequence) < _DNA_LENGTH:
        return False
    share = 1 - len(sequence.encode().translate(None, b"ACGTUN")) / len(sequence)
    return (
        share >= _DNA_SHARE - 1e-9
        and len(set(sequence.replace("U", "T")) & set("ACGT")) >= _DNA_BASES
    )


def _refuse_words(written_lines: Sequence[str], joined: str) -> None:
    """Raise if the letters are those of a name, a title or three-letter codes."""
    first = written_lines[0]
    if re.fullmatch(_NAME, first):
        raise InputError(
            f"{shorten(first)!r} is a name or an accession, not a sequence; "
            "pssp looks nothing up, so give the amino acids alone"
        )
    if joined.upper() == "SEQUENCEUNAVAILABLE":
        raise InputError("BioMart's 'Sequence unavailable' is no sequence; remove the record")
    if _is_three_letter_codes(" ".join(written_lines), joined):
        raise InputError("these are three-letter codes; write one letter for each amino acid")
    if len(written_lines) > 1 and _is_title(first, written_lines[1:]):
        raise InputError(f"{shorten(first)!r} is a title, not residues; move it into a header")
    if len(written_lines) == 1 and _is_phrase(first):
        raise InputError(
            f"{shorten(first)!r} looks like words, and pssp looks nothing up; "
            "give the amino acids alone, in capitals"
        )


def _is_phrase(line: str) -> bool:
    words = re.findall(r"[A-Za-z]+", line)
    vowels = line.count("o") + line.count("u")
    return len(set(map(len, words))) > 1 and vowels >= _VOWELS_OF_WORDS * len("".join(words))


def _is_title(first: str, below: Sequence[str]) -> bool:
    """Whether the first line is made of words, and is unlike the lines below it."""
    words = re.findall(r"[A-Za-z]+", first)
    in_blocks = len({len(word) for word in words[:-1]}) == 1 and len(words[0]) % 10 == 0
    has_words = len(words) > 1 and not in_blocks
    if (has_words or first.istitle()) and not first.isupper() and "".join(below).isupper():
        return True
    is_narrower = len("".join(words)) < len(below[0]) >= _NARROWEST_TITLED_LINE
    return has_words and is_narrower and below[0].removesuffix("*").isalpha()


def _is_three_letter_codes(text: str, joined: str) -> bool:
    if re.fullmatch(_CODES_APART, re.sub(_POSITION_NUMBER, "", text).strip()):
        return True
    if re.fullmatch(_CODES_CAPITALISED, joined):
        return True
    letters = joined.upper().removesuffix("*")
    return bool(re.fullmatch(_CODES_JOINED, letters)) and (
        len(set(re.findall("...", letters))) >= _FEWEST_DIFFERENT_CODES
    )


def _refuse_states(lines: Sequence[str], sequence: str) -> None:
    if re.fullmatch(_STATES_ALONE, sequence):
        raise InputError("these letters are states, not amino acids; give the sequence")
    lines = [line.upper() for line in lines if re.search("[A-Za-z]", line) or "." not in line]
    half = len(lines) // 2
    layouts = [(lines[:half], lines[half:]), (lines[0::2], lines[1::2])]
    if len(lines) == 3:  # three states and eight
        layouts.append((lines[:1] * 2, lines[1:]))
    if any(_are_states_of(above, below) for above, below in layouts):
        raise InputError(
            "a line of states stands under the sequence, as in a prediction; remove it"
        )


def _are_states_of(above: Sequence[str], below: Sequence[str]) -> bool:
    sequence, states = "".join(above).removesuffix("*"), "".join(below)
    if len(states) != len(sequence) or len(states) < _SHORTEST_STATE_LINE:
        return False
    if stray_letter(states, STATE_LETTERS) or not stray_letter(sequence, STATES8):
        return False
    # A tag such as LEHHHHHH, or a row's closing gaps, may fill a last line; states have loops.
    has_loops = "C" in states or (states[0] in "LX-" and states[-1] in "LX-")
    return has_loops and bool(states.strip("X-"))


def _check_headerless(written_lines: Sequence[str], lines: Sequence[str]) -> None:
    """Raise unless lines with no header are one sequence, and not a list of peptides."""
    cells = written_lines[0].split("\t")
    is_named = len(cells) == 2 and all(cell.isalpha() for cell in cells) and len(cells[0]) != 10
    if len(lines) == 1 and not is_named:
        return
    if is_named or not re.sub(r"[*/:]", "", "".join(lines)).isalpha():
        raise WrongKindOfInputError(
            "not FASTA, a bare sequence or a table with a column named sequence; "
            "give each sequence under a line such as >name"
        )
    numbered = sum(any(map(str.isdigit, line)) for line in written_lines) > 1
    if not (_numbers_are_positions(written_lines) or (looks_wrapped(lines) and not numbered)):
        raise WrongKindOfInputError(
            "these lines have no header, and could be one protein or many peptides; "
            "put a line such as >name above each sequence"
        )


def _numbers_are_positions(written_lines: Sequence[str]) -> bool:
    """Whether the numbers count residues, before or after them or on a ruler of tens."""
    ruler, leading_offsets, trailing_offsets = list[int](), list[int](), list[int]()
    residues = 0
    for line in written_lines:
        words = re.findall(r"[0-9]{1,9}|[A-Za-z*]+", line)
        if all(map(str.isdigit, words)):
            ruler += map(int, words)
            continue
        for index, word in enumerate(words):
            if word.isdigit():
                (trailing_offsets if index else leading_offsets).append(int(word) - residues)
            else:
                residues += len(word.rstrip("*"))
    tens = [number for number in ruler if number % 10 == 0]
    return 2 * len(tens) > len(ruler) or any(
        len(offsets) > 1 and len(set(offsets)) == 1
        for offsets in (leading_offsets, trailing_offsets)
    )


def looks_wrapped(lines: Sequence[str]) -> bool:
    """Whether two lines or more have the widths of one wrapped sequence."""
    *full, last = (len(line.removesuffix("*")) for line in lines)
    width = full[0]
    usual = width >= _NARROWEST_WRAP or (width % 10 == 0 and last < width)
    return usual and set(full) == {width} and last <= width
