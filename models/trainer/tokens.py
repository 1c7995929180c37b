"""Turns as the encoder reads them. `shared/inference/src/text/tokens.rs` does the same when serving."""

from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

from .labelled import ROLES

WINDOW = 128
"""The most tokens in a window."""

STYLES = len(ROLES) * 4


class Token(NamedTuple):
    id: int
    start: int = 0
    end: int = 0
    """Zero for a marker, which stands for no text."""
    capital: bool = False
    glued: bool = False
    """No space parts it from the token before."""
    continues_word: bool = False

    def style(self, role: str) -> int:
        """What an uncased vocabulary loses, and who is speaking."""
        return ROLES.index(role) * 4 + self.capital * 2 + self.glued


class Vocabulary:
    """`open` opens a window and `close` closes each turn."""

    def __init__(self, path: Path) -> None:
        try:
            self.tokenizer = Tokenizer.from_file(str(path))
        except Exception as problem:  # The library raises nothing narrower.
            raise ValueError(f"{path} is not a tokenizer: {problem}") from None
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True
        self.size: int = self.tokenizer.get_vocab_size()

        def marker(*names: str) -> Token:
            for name in names:
                if (token_id := self.tokenizer.token_to_id(name)) is not None:
                    return Token(token_id)
            raise ValueError(f"{path} has no {' or '.join(names)}")

        self.open, self.close, self.mask = marker("[CLS]", "<s>"), marker("[SEP]", "</s>"), marker("[MASK]", "<mask>")

    def tokenize(self, text: str) -> list[Token]:
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        tokens: list[Token] = []
        last_word = None
        for token_id, word, (start, end) in zip(encoding.ids, encoding.word_ids, encoding.offsets, strict=True):
            # Some vocabularies count a space as part of the token after it, or as a token.
            if said := text[start:end].lstrip():
                start = end - len(said)
                glued = bool(tokens) and start <= tokens[-1].end
                tokens.append(Token(token_id, start, end, said[0].isupper(), glued, glued and word == last_word))
                last_word = word
        return tokens

    def same_as(self, other: "Vocabulary") -> bool:
        return bool(self.tokenizer.get_vocab() == other.tokenizer.get_vocab())
