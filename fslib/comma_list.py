"""Names with commas between, as options and parameters take them."""


def names_in(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
