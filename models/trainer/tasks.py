"""What a pack predicts, and where each prediction lies in a token's row of logits."""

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
REQUEST = TYPES.index("request")

INSIDE = slice(0, len(TYPES))
BEGINS = slice(INSIDE.stop, INSIDE.stop + len(TYPES))
TOPIC = slice(BEGINS.stop, BEGINS.stop + len(TOPICS))
AGENT = TOPIC.stop
WIDTH = AGENT + 1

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
