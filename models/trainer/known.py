"""The call that a pack must read rightly whenever it is loaded. It has a plain example of every task."""

from . import labelled, markup

_CALL = """
A: Good morning, this is [person_name.other: Marcus] at [organization: Summit Bank]. Who am I speaking to?
C: It's [person_name.stated: Helen Brandt]. [request.cancel: I'd like to cancel my booking].
C: It's in [place: Denver] on [date: June 9th] at [time: 6:30 pm], and I paid [money: $35].
A: What is your booking reference? C: [reference.stated.booking: QX-481920].
A: And your date of birth? C: [birth_date: March 3rd, 1971].
A: Your social security number? C: [government_id: 078-05-1120].
A: And the card number? C: [payment_card: 4111 1111 1111 1111].
A: And the security code on the back? C: [security_code: 737].
C: My new address is [address.update: 41 Maple Street, Dayton].
C: My cell number is [phone.stated.mobile: 937-555-0142]. My brother's email is [email.other: ed.brandt@example.com].
C: [preference.stated.no_text: Please never text me].
A: Noted. C: [personal_detail.stated: I'm allergic to peanuts].
A: What is your PIN? C: My PIN is [password: 7302].
C: My [product: Galaxy S24] keeps freezing. [complaint: This service is absolutely terrible].
C: [escalation: I want to speak to a manager]. [erasure_request: Please delete all my personal data].
A: And your bank's sort code? C: The sort code is [bank_account: 20-45-77].
A: [resolution: I've refunded the fee]. [commitment: I'll call you back tomorrow].
"""
CALL = labelled.parse(markup.parse(" ".join(_CALL.split())))
