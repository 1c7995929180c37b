"""Written numbers, as they are said."""

import re

_SMALL = re.findall(
    r"\w+",
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINALS = {
    "one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth",
    "twelve": "twelfth", "twenty": "twentieth", "thirty": "thirtieth",
}  # fmt: skip
_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}
NUMBER = re.compile(r"(?<![\w@.])([$£€])?(\d{1,3}(?:,\d{3})+|\d+)(?:[.:](\d\d))?(st|nd|rd|th)?(?![\w@]|\.\w)")


def in_words(number: int) -> str:
    """Says a number below a million."""
    if number < 20:
        return _SMALL[number]
    if number < 100:
        tens, rest = divmod(number, 10)
        return _TENS[tens - 2] + (f"-{_SMALL[rest]}" if rest else "")
    size, name = (100, "hundred") if number < 1000 else (1000, "thousand")
    count, rest = divmod(number, size)
    return f"{in_words(count)} {name}" + (f" {in_words(rest)}" if rest else "")


def aloud(number: re.Match[str]) -> str:
    """A match of `NUMBER`: an amount, a time, an ordinal, a count, or a code that is read digit by digit."""
    sign, whole, fraction, ordinal = number.groups()
    digits = whole.replace(",", "")
    is_code = digits[0] == "0" or len(digits) > (6 if sign or "," in whole else 3)
    words = " ".join(in_words(int(digit)) for digit in digits) if is_code else in_words(int(digits))
    if ordinal:
        words = re.sub(r"\w+$", lambda last: _ORDINALS.get(last[0], f"{last[0]}th"), words)
    rest = "" if not int(fraction or 0) else f"{'oh ' * (fraction[0] == '0')}{in_words(int(fraction))}"
    return " ".join(filter(None, (words, _CURRENCIES.get(sign), rest)))
