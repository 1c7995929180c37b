"""What a pack predicts, and where each prediction lies in a token's row of logits."""

from dataclasses import dataclass

VALUES = (
    "person_name", "address", "place", "organization", "product", "phone", "email", "reference", "money", "date",
    "time",
)  # fmt: skip
SECRETS = ("payment_card", "security_code", "government_id", "password", "bank_account", "birth_date")
EVENTS = (
    "request", "commitment", "resolution", "complaint", "escalation", "preference", "erasure_request",
    "personal_detail",
)  # fmt: skip
TYPES = VALUES + SECRETS + EVENTS
TOPICS = (
    "sign_up", "cancel", "change_details", "dispute_charge", "refund", "lost_card", "payment", "transfer", "balance",
    "claim", "technical_problem", "account_access", "delivery", "booking", "order", "information", "other",
)  # fmt: skip

STANCE_TYPES = ("person_name", "address", "phone", "email", "reference", "preference", "personal_detail")
OTHER = "other"
"""The tag of a detail that is not the customer's."""
MODES = ("stated", "update", "addition", "correction", "withdrawn", "former", "supposed")
QUALIFIERS_OF = {
    "address": ("billing", "shipping", "home", "work"),
    "phone": ("home", "work", "mobile"),
    "email": ("billing", "work"),
    "reference": ("account", "order", "policy", "claim", "ticket", "booking"),
}
QUALIFIERS = tuple(dict.fromkeys(tag for tags in QUALIFIERS_OF.values() for tag in tags))
CHANNELS = ("text", "call", "email", "mail")
STANCE_TAGS = (OTHER, *MODES, *QUALIFIERS, *CHANNELS, *(f"no_{channel}" for channel in CHANNELS))


@dataclass(frozen=True)
class Heads:
    """A token's logits: being inside a span of each type, beginning one, each topic, and being said by the agent."""

    types: tuple[str, ...] = TYPES
    roles: bool = True

    @property
    def topics(self) -> tuple[str, ...]:
        return TOPICS if "request" in self.types else ()

    @property
    def inside(self) -> slice:
        return slice(0, len(self.types))

    @property
    def begins(self) -> slice:
        return slice(self.inside.stop, 2 * len(self.types))

    @property
    def topic(self) -> slice:
        return slice(self.begins.stop, self.begins.stop + len(self.topics))

    @property
    def agent(self) -> int:
        return self.topic.stop

    @property
    def width(self) -> int:
        return self.agent + self.roles
