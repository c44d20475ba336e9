from html.parser import HTMLParser


class Page(HTMLParser):
    """What a browser would make of some HTML: its elements, its style and its visible text."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.style, self.pieces, self.open = [], "", [], None
        self.feed(html)
        self.text = " ".join("".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        self.open = tag
        if tag in ("td", "th"):
            self.pieces.append(" ")

    def handle_endtag(self, tag):
        self.open = None

    def handle_data(self, data):
        if self.open == "style":
            self.style += data
        elif self.open != "title":
            self.pieces.append(data)

    @property
    def outline(self):
        return [(tag, sorted(attributes)) for tag, attributes in self.elements]

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.elements if attribute in attributes]
