"""For MkDocs. GitHub needs a backslash before a bar in a table's code, and MkDocs would show it."""


def on_page_content(html: str, **_: object) -> str:
    return html.replace("\\|", "|")
