"""Numbers, codes and spellings, as people say them and recognisers write them."""

import re
from random import Random
from string import ascii_uppercase, digits

from models.trainer.numerals import in_words

_RADIO_WORDS = re.findall(
    r"\w+",
    """Alpha Bravo Charlie Delta Echo Foxtrot Golf Hotel India Juliet Kilo Lima Mike November
    Oscar Papa Quebec Romeo Sierra Tango Uniform Victor Whiskey Xray Yankee Zulu""",
)
_RADIO = dict(zip(ascii_uppercase, _RADIO_WORDS, strict=True))
_STYLES = {
    "written": 34,
    "joined": 9,
    "commas": 9,
    "dashed": 7,
    "hyphens": 6,
    "spaced": 5,
    "words": 16,
    "doubles": 9,
    "pairs": 5,
}


class Values:
    """The computed slots of one call, whose digits mostly keep to one style."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._style = self._any_style()

    def __call__(self, slot: str) -> str:
        kind, _, argument = slot.partition(" ")
        match kind:
            case "fill":
                return self._fill(argument)
            case "say":
                return self._say(self._fill(argument))
            case "number":
                low, high = argument.split("-")
                return f"{self._random.randint(int(low), int(high)):,}"
            case "words":
                return in_words(int(self(f"number {argument}").replace(",", "")))
            case "spelling":
                return self._spell(argument)
            case "lower":
                return re.sub(r"[ '-]", "", argument.lower())
        raise ValueError(f"no rule or value is called <{slot}>")

    def _any_style(self) -> str:
        return self._random.choices(list(_STYLES), list(_STYLES.values()))[0]

    def _fill(self, pattern: str) -> str:
        pools = {"#": digits, "%": digits[2:], "?": ascii_uppercase}
        return "".join(self._random.choice(pools.get(symbol, symbol)) for symbol in pattern)

    def _say(self, code: str) -> str:
        style = self._style if self._random.random() < 0.8 else self._any_style()
        groups = re.findall(r"\w+", code)
        match style:
            case "written":
                return code
            case "joined":
                return "".join(groups)
            case "commas":
                return ", ".join(groups)
            case "dashed":
                return "-".join(groups)
            case "hyphens":
                said = ["-".join(group) for group in groups]
            case "spaced":
                said = [" ".join(group) for group in groups]
            case _:
                zero = self._random.choice(("zero", "oh"))
                said = [self._speak(group, style).replace("zero", zero) for group in groups]
        return self._random.choice((" ", " ", ", ")).join(said)

    def _speak(self, group: str, style: str) -> str:
        if style == "pairs":
            group = re.sub(r"[1-9]\d", lambda pair: f" {in_words(int(pair[0]))} ", group)
        if style == "doubles":
            if len(group) > 2 and group[1].isdigit() and self._random.random() < 0.4:
                group = group[:2] + group[1] + group[3:]
            group = re.sub(r"(\d)\1\1", r" triple \1", group)
            group = re.sub(r"(\d)\1", r" double \1", group)
        symbols = re.findall(r"[a-z-]+|\S", group)
        return " ".join(in_words(int(s)) if s.isdigit() else self._letter(s) for s in symbols)

    def _letter(self, letter: str) -> str:
        if letter not in _RADIO or self._random.random() < 0.8:
            return letter
        form = self._random.choice(("{0} as in {1}", "{0} for {1}", "{1}"))
        return form.format(letter, _RADIO[letter])

    def _spell(self, word: str) -> str:
        letters = [letter for letter in word.upper() if letter.isalnum()]
        if self._random.random() < 0.2:
            return ", ".join(map(self._letter, letters))
        return self._random.choice(("-", "-", " ", " ", ", ")).join(letters)
