"""LaTeX as MathML, which browsers and notebooks show without any script."""

from functools import lru_cache
from html import escape
from xml.etree import ElementTree

_LAYOUT = "math mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup mover munder mstyle"
_ATTRIBUTES = ("mathvariant", "stretchy", "fence", "form", "width")


@lru_cache(maxsize=1024)
def mathml(latex: str) -> str:
    """Only layout elements pass: a tag in a shared store may have been written by anyone."""
    from latex2mathml.converter import convert

    try:
        return _markup(ElementTree.fromstring(convert(latex)))
    except Exception:  # latex2mathml's errors share no base class
        return f"<code>{escape(latex)}</code>"


def _markup(element: ElementTree.Element) -> str:
    tag = element.tag.rpartition("}")[2]
    if tag not in _LAYOUT.split():
        raise ValueError(tag)
    kept = [f' {name}="{escape(value)}"' for name, value in element.items() if name in _ATTRIBUTES]
    style = ' displaystyle="true"' * (tag == "math")
    inner = escape(element.text or "") + "".join(map(_markup, element))
    return f"<{tag}{style}{''.join(kept)}>{inner}</{tag}>"
