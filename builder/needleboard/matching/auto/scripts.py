"""Text in any script as one byte a letter, so that the same fast code can cut it into words."""

import re
import unicodedata

# Thai to Khmer, kana, ideographs and Hangul: scripts in which spaces do not set off word stems.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
_FOREIGN = re.compile(r"[^\x00-\x7f]+")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")


class _Letters(dict[int, str]):
    """A `str.translate` table that fills itself as characters are met."""

    def __missing__(self, code: int) -> str:
        self[code] = spelled = _spell(chr(code))
        return spelled


def _spell(char: str) -> str:
    if char.isascii():
        return char
    if _UNSPACED_RUN.match(char):
        # "abc" becomes "a ab bc c": each pair of neighbours is a word.
        pair = chr(128 + (ord(char) >> 7) % 128) + chr(128 + ord(char) % 128)
        return f"{pair} {pair}"
    if unicodedata.category(char)[0] not in "LMN":
        return " "
    plain = unicodedata.normalize("NFKD", char)
    # An alphabet fits in 128 code points, so its letters stay distinct. Accents are dropped.
    return "".join(
        letter if letter.isascii() else _fold(letter) for letter in plain if not unicodedata.combining(letter)
    )


def _fold(letter: str) -> str:
    return "".join(part if part.isascii() else chr(128 + ord(part) % 128) for part in letter.casefold())


_LETTERS = _Letters()


def narrow(text: str) -> str:
    """The text in Latin-1, where every character past ASCII stands for a letter."""
    spaced = _UNSPACED_RUN.sub(r" \g<0> ", unicodedata.normalize("NFC", text))
    return _FOREIGN.sub(lambda run: run[0].translate(_LETTERS), spaced)
