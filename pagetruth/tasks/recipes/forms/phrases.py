"""Everyday English for titles and messages. Faker has only jargon and random words."""

TOPICS = (
    "annual report", "autumn newsletter", "booking form", "brand guidelines", "budget review",
    "client survey", "community meetup", "contact page", "customer feedback", "delivery schedule",
    "design review", "event calendar", "expense policy", "field trip", "garden project",
    "help desk", "hiring plan", "holiday schedule", "install guide", "inventory list",
    "launch checklist", "mobile app", "office move", "onboarding guide", "open day",
    "partner program", "photo gallery", "press kit", "price list", "product catalog",
    "project roadmap", "reading list", "safety training", "sales dashboard", "spring sale",
    "staff handbook", "summer workshop", "team retreat", "travel policy", "user manual",
    "video tutorial", "volunteer program", "website redesign", "weekly digest", "welcome pack",
)  # fmt: skip
TITLES = (
    "{topic} for {month}",
    "{topic} follow-up",
    "Changes to the {topic}",
    "Feedback on the {topic}",
    "Ideas for the {topic}",
    "Next steps for the {topic}",
    "Notes on the {topic}",
    "Questions about the {topic}",
    "Review the {topic}",
    "Update on the {topic}",
)
SENTENCES = (
    "{first_name} has a few suggestions for the {topic}.",
    "{first_name} is in charge of the {topic} until {month}.",
    "Can we go over the {topic} on {weekday}?",
    "Everything you need to know about the {topic}.",
    "I will send an update on the {topic} by {weekday}.",
    "Please ask {first_name} about the {topic}.",
    "Thanks for your help with the {topic}.",
    "The {topic} should be ready by {month}.",
    "The {topic} still needs approval.",
    "We need more time for the {topic}.",
)
