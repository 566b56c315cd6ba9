"""Brings every language's file up to date with the source: `python -m bot.text.extract [CODE]`.

It starts a language for each new CODE, and writes `sentences.pot`, which says where each
sentence is used.
"""

import argparse
import ast
import io
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog
from babel.messages.pofile import PoFileError, write_po

from rps import THROWS

from . import language
from .locale_codes import discord_locale
from .placeholders import KINDS, ValueKind, fields
from .translations import COMMAND, LONGEST_DESCRIPTION, Language, read_catalog, room_for, texts

ROOT = Path(__file__).parents[2]
LONGEST_REASON = 120
MAKERS = {
    "say": slice(0, 1),
    "phrase": slice(0, 1),
    "phrase_as": slice(1, 2),
    "Template": slice(0, 1),
    "Plural": slice(0, 2),
    "counted": slice(0, 2),
}
"""Which arguments of each call are the English."""
_NOT_READ = {"sentences.py", "language.py", "translator.py"}
_NOTE = "Translators: "
_HEADER = "# rps-bot. docs/developers/languages.md explains this file."
_CHANGING_HEADERS = (b'"POT-Creation-Date:', b'"Generated-By:')
_THROW_NOTE = (
    "The throw inside a sentence, then any forms that your sentences need, under names of your "
    "choice: `word | acc: words | your: words`. {throw:acc} picks one. Give all three the same."
)


class Call(NamedTuple):
    file: str
    name: str
    node: ast.Call
    note: str
    """From a comment on the line above, which begins with `Translators:`."""


def calls() -> Iterator[Call]:
    """Finds every call in the source, even in an f-string, where Babel's extractor sees none."""
    for package in ("bot", "rps", "strategies"):
        for path in sorted((ROOT / package).rglob("*.py")):
            if path.name not in _NOT_READ:
                yield from _calls_in(path)


def _calls_in(path: Path) -> Iterator[Call]:
    source = path.read_text(encoding="utf-8")
    lines, tree = source.split("\n"), ast.parse(source)
    found = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for node in sorted(found, key=lambda node: (node.lineno, node.col_offset)):
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        note = lines[node.lineno - 2].partition(f"# {_NOTE}")[2]
        yield Call(path.relative_to(ROOT).as_posix(), name, node, note)


def template() -> Catalog:
    """Collects the source's sentences. Raises ValueError for one that cannot be translated."""
    catalog = _new_catalog(None)
    for throw in THROWS:
        catalog.add(throw.value, auto_comments=[_THROW_NOTE])
    for call in calls():
        for role, english in _sentences(call):
            entry = catalog.add(
                english[0] if len(english) == 1 else tuple(english),
                locations=[(call.file, 0)],
                auto_comments=list(_notes(call, role, english[-1])),
                context=role,
            )
            entry.flags.clear()  # gettext's own check of braces would turn `{throw:acc}` down
    return catalog


def _sentences(call: Call) -> Iterator[tuple[str | None, list[str]]]:
    """Gives the role and the English of the sentence that a call makes, if it makes one."""
    arguments = call.node.args
    if call.name in MAKERS:
        role = arguments[:1] if call.name == "phrase_as" else []
        role += arguments[1:] if call.name == "Template" else []
        role += [word.value for word in call.node.keywords if word.arg == "role"]
        english = [_literal(call, text) for text in arguments[MAKERS[call.name]]]
        yield _literal(call, role[0]) if role else None, english
    elif call.name == "templates":
        yield from ((None, [_literal(call, text)]) for text in arguments)
    elif call.name == "described":
        yield COMMAND, [_literal(call, arguments[0])]


def _literal(call: Call, node: ast.expr) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    raise ValueError(f"{call.file}:{node.lineno}: give {call.name}() its text as one literal")


def _notes(call: Call, role: str | None, english: str) -> Iterator[str]:
    if call.note:
        yield call.note
    names = dict.fromkeys(name for name, _ in fields(english))
    if unknown := names.keys() - KINDS.keys():
        raise ValueError(f"{call.file}: add {sorted(unknown)} to bot/text/placeholders.py")
    for kind in ValueKind:
        if listed := [f"{{{name}}}" for name in names if KINDS[name] is kind]:
            yield f"{' '.join(listed)}: {kind.value}."
    if call.file.startswith("strategies/"):
        yield f"The bot's reason for its throw. At most {LONGEST_REASON} characters."
    elif role == COMMAND:
        yield f"At most {LONGEST_DESCRIPTION} characters."
    else:
        yield f"At most {room_for(english.format_map(dict.fromkeys(names, '')))} characters."


def update(path: Path, sentences: Catalog) -> Catalog:
    """Brings a language's file up to date with `sentences`.

    A translation whose English has changed a little is kept, and marked fuzzy.
    """
    catalog = read_catalog(path) if path.exists() else _new_catalog(Locale.parse(path.stem))
    catalog.update(sentences)
    for entry in catalog:
        entry.flags &= {"fuzzy"}
    _write(path, catalog)
    return catalog


def _new_catalog(locale: Locale | None) -> Catalog:
    return Catalog(
        locale,
        header_comment=_HEADER,
        project="rps-bot",
        version="",
        msgid_bugs_address="none",
        last_translator="none",
        language_team="none",
        fuzzy=False,
    )


def _write(path: Path, catalog: Catalog, *, locations: bool = False) -> None:
    """Writes the entries in alphabetical order and with no date.

    So a language's file changes only when a sentence does, and not when code moves.
    """
    written = io.BytesIO()
    write_po(
        written,
        catalog,
        width=0,
        sort_output=True,
        no_location=not locations,
        include_lineno=False,
        ignore_obsolete=True,
    )
    lines = written.getvalue().splitlines(keepends=True)
    path.write_bytes(b"".join(line for line in lines if not line.startswith(_CHANGING_HEADERS)))


def _file_for(code: str) -> Path:
    """Names a language's file: `es` is for all of Spanish, and `es-419` for that region alone."""
    locale = discord_locale(code).value
    name = locale.replace("-", "_") if "-" in code or "_" in code else locale.partition("-")[0]
    return language.LOCALES / f"{name}.po"


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m bot.text.extract", description=__doc__)
    parser.add_argument("codes", metavar="CODE", nargs="*", help="a language to start, such as it")
    codes = parser.parse_args(argv).codes
    try:
        paths = {*language.LOCALES.glob("*.po"), *map(_file_for, codes)}
        sentences = template()
    except ValueError as error:
        parser.error(str(error))
    _write(Path("sentences.pot"), sentences, locations=True)
    for path in sorted(paths):
        try:
            entries = list(update(path, sentences))[1:]
            broken = len(Language(path).problems)
        except (PoFileError, ValueError, UnknownLocaleError) as error:
            parser.exit(1, f"Mend {path} first: {error}\n")
        to_do = sum(entry.fuzzy or not all(texts(entry.string)) for entry in entries)
        print(f"{path.name}: {len(entries)} entries, {to_do} empty or fuzzy, {broken} broken")


if __name__ == "__main__":
    main()
