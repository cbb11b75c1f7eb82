"""Reading a POM leniently: a broken one is for Maven to explain."""

from contextlib import suppress
from pathlib import Path

from lxml import etree


def read_pom(path: Path) -> etree._Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, recover=True, remove_comments=True)
    with suppress(etree.XMLSyntaxError):
        if (root := etree.fromstring(path.read_bytes().strip(), parser)) is not None:
            return root
    return etree.Element("project")
