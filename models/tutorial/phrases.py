"""What callers of a made-up broadband company say."""

RIVALS = (
    "Brightline", "Novacom", "Kestrel Mobile", "Fibrio", "Tandem", "Orbit Telecom", "Quillnet", "Harbor Wireless",
    "Lumora", "Pinecast", "Skylark Broadband", "Veltra", "Nimbix", "Copperleaf", "Redwing Fibre", "Halcyon Net",
)  # fmt: skip
DEALS = (
    "the same speed for {price} a month", "three months free", "a plan at {price}", "unlimited data for {price}",
    "half price for a year", "a free router and setup", "{price} off the first bill", "twice the speed for less",
    "fibre at {price} a month", "a cheaper family bundle", "a much lower rate", "a two year deal at {price}",
)  # fmt: skip
OFFERS = (
    ("seen", "I saw {rival} advertising {deal}"),
    ("quoted", "{rival} has offered me {deal}"),
    ("accepted", "I've signed up with {rival} for {deal}"),
    ("quoted", "{rival} just promised me {deal}"),
    ("seen", "{rival} is doing {deal}"),
    ("quoted", "I got a quote from {rival} for {deal}"),
    ("accepted", "I'm moving to {rival} for {deal}"),
    ("seen", "I noticed that {rival} has {deal}"),
    ("seen", "there's a leaflet from {rival} with {deal}"),
    ("quoted", "a man from {rival} said I could have {deal}"),
    ("accepted", "we've agreed to take {deal} from {rival}"),
    ("accepted", "we're switching to {rival} to get {deal}"),
    ("seen", "the {rival} website shows {deal}"),
    ("quoted", "{rival} will give me {deal}"),
    ("quoted", "I can get {deal} with {rival}"),
    ("quoted", "I was quoted {deal} by {rival}"),
)
NEAR_MISSES = (
    "you offered me {deal} last spring",
    "I used to be with {rival} years ago",
    "my last bill came to {price}",
    "you promised me {deal} when I joined",
    "I'm meant to be getting {deal} from you",
    "my sister works at {rival}",
    "the connection drops every evening",
    "I left {rival} because they were awful",
    "your own website shows {deal}",
    "a {rival} van dug up our street",
    "I was charged {price} for an engineer",
    "there's a fee of {price} that I don't recognise",
    "I signed up with you for {deal}",
    "I've still got an old {rival} router",
    "we've been customers for six years",
    "the signal never reaches the kitchen",
)
LEADS = (
    "Well, ", "The thing is ", "Right. ", "Look, ", "To be honest, ", "Okay. ", "You see, ", "Sure. ",
    "Yes. ", "Um, ", "Let me think. ", "Frankly, ",
)  # fmt: skip
TAILS = (
    ".", ", you know.", ", so I thought I'd ring.", ", which is why I'm calling.", ". What can you do?",
    ", and that got me thinking.", ". That's all, really.", ". Can you look into it?",
)  # fmt: skip
GREETINGS = (
    "Thanks for calling, how can I help?", "Good morning, what can I do for you?", "Hello, you're through to accounts.",
    "Customer care here, what's the call about?",
)  # fmt: skip
REASONS = (
    "I'd like to talk about my contract.", "I have a question about my bill.", "My deal is about to run out.",
    "It's about the renewal letter that you sent.", "I'm not sure that I'm on the right plan.",
    "The price has gone up again.", "I want to go over my account.", "I've been looking at what we spend.",
)  # fmt: skip
PROMPTS = (
    "Can you tell me a bit more?", "I see. Is there anything else behind that?", "We can offer you {deal}.",
    "What has prompted this, may I ask?", "Let me pull up the details. Go on.", "Our current promotion is {deal}.",
    "Sorry to hear that. What happened?", "For loyal customers there is {deal}.",
)  # fmt: skip
CLOSINGS = (
    "I've made a note of all that.", "Leave it with me.", "Is there anything else today?",
    "That's all on your account now.",
)  # fmt: skip
GOODBYES = ("Thanks, bye.", "Fine, thank you.", "No, that's it.", "All right, goodbye.")
