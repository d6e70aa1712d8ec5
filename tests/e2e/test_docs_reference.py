"""What the manual points to exists, and the headers document all that they declare."""

import fnmatch
import re

import pytest

from conformance_support import CONFORMANCE, ROOT
from docs_support import PAGES, page_name, prose

pytestmark = pytest.mark.release_only

HEADERS = sorted(ROOT.glob("include/ges/*.h"))
# These only make the headers work as C and as C++.
PLUMBING = re.compile(r"#define (GES_\w+_H|GES_API|GES_(BEGIN|END)_DECLARATIONS)\b")
# A family of constants has one comment above it, and docs/diagnostics.md explains each code.
FAMILY = "#define GES_CODE_"


def text_of(path):
    return path.read_text(encoding="utf-8")


def declared_names():
    return set(re.findall(r"\b(?:ges|GES)_\w+", re.sub("//.*", "", "".join(map(text_of, HEADERS)))))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def undocumented(header):
    """The declarations without a comment. An enum shares that of its typedef, and a function that of its macro."""
    lines = header.splitlines()
    for above, line in zip(["", *lines], lines):
        if re.match(r"GES_API |typedef |struct |enum |static |template |#define ", line) and not PLUMBING.match(line):
            shares_one = (line.startswith("enum ") and above.startswith("typedef ")
                          or line.startswith("static inline ") and above.startswith("#define ges_")
                          or line.startswith(FAMILY) and above.startswith((FAMILY, "// ")))
            if not above.startswith("///") and not shares_one:
                yield line


@pytest.mark.parametrize("header", HEADERS, ids=lambda header: header.name)
def test_every_declaration_has_a_comment(header):
    assert text_of(header).startswith("/// ")
    assert list(undocumented(text_of(header))) == []


def test_a_declaration_without_a_comment_is_caught():
    assert list(undocumented("/// One.\nGES_API int a(void);\nGES_API int b(void);\n\nenum {\n")) == [
        "GES_API int b(void);", "enum {"]


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)]*)\)", re.sub("`[^`]*`", "", prose(text_of(page)))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_pages_that_the_headers_name_exist():
    named = re.findall(r"docs/[\w-]+\.md", "".join(map(text_of, HEADERS)))
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_readme_lists_every_page():
    readme = text_of(ROOT / "README.md")
    assert [name for name in map(page_name, PAGES[1:]) if f"]({name})" not in readme] == []


@pytest.mark.parametrize("page", ["README.md", "docs/embedding.md", "docs/conformance.md", "docs/portable-api.md",
                                  "docs/hosts.md", "docs/limits.md", "docs/saves.md", "docs/state.md"])
def test_names_from_the_api_are_declared(page):
    cmake = "".join(map(text_of, [ROOT / "CMakeLists.txt", *ROOT.glob("cmake/*.cmake")]))
    known = declared_names() | set(re.findall(r"(?:function|option)\((\w+)", cmake)) | {"GES_CORPUS"}
    named = re.findall(r"\b(?:ges|GES)_\w+\*?", prose(text_of(ROOT / page)))
    assert [name for name in named if not fnmatch.filter(known, name)] == []
    headers = "".join(map(text_of, HEADERS))
    for struct, field in re.findall(r"`(ges_\w+)\.(\w+)`", text_of(ROOT / page)):
        assert re.search(rf"struct {struct} {{[^}}]*\b{field}[;)]", headers), f"{struct}.{field}"


def test_every_portable_operation_has_its_c_form():
    section = text_of(ROOT / "docs/portable-api.md").partition("\n## Differences\n")[0]
    rows = [row for row in re.findall(r"^\| (.*) \| (.*) \|$", section, re.MULTILINE) if row[1] not in ("C", "---")]
    assert len(rows) == len(re.findall(r"^\|", section, re.MULTILINE)) - 2 * section.count("\n| --- ") > 100
    assert [operation for operation, c_form in rows if not re.search("`(ges|GES)_", c_form)] == []


def test_every_known_deviation_is_listed():
    cases = [line.split("\t")[0] for line in text_of(CONFORMANCE / "known-deviations.tsv").splitlines()[1:]]
    assert [case for case in cases if f"`{case}`" not in text_of(ROOT / "docs/conformance.md")] == []
