"""Builds a gallery or a table from any supported source, and renders it to a file or a string."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from attrs import evolve, field, frozen

from antichain.capabilities import has_capability
from antichain.eda.result import Optimum
from antichain.errors import InputError
from antichain.figure import Drawing
from antichain.io.order_choice import choose_order
from antichain.io.result_json import ObstructionList, parse_best_element, parse_obstruction_list
from antichain.io.sources import (
    Chunk,
    Record,
    is_file,
    open_source,
    read_chunks,
    read_file_chunks,
    read_obstructions,
    read_one,
    read_provenance,
)
from antichain.io.text_file import get_suffix, write_bytes, write_text
from antichain.learner.result import Result
from antichain.protocols import Domain, Json, NamedItemDomain, Order
from antichain.registry.resolution import find_default_name, resolve_order
from antichain.registry.specs import build_component
from antichain.report import gallery, html_svg, page_layout, tikz
from antichain.report.gallery import Gallery
from antichain.report.table import render_csv
from antichain.teaching import Guarantee
lazy from antichain.report.png_pdf import render_image

_SUFFIXES = (".html", ".htm", ".svg", ".png", ".pdf", ".tex", ".csv")
# Limits the rendering time and the size of a notebook.
_MAX_INLINE_COUNT = 200


class _TextDomain:
    """A minimal domain whose elements are their own encodings."""

    size = len
    encode = decode = str


@frozen
class _Listing[T]:
    """The `content` of a source, with the JSON `document` and the `name` of a single result."""

    domain: Domain[T]
    content: ObstructionList[T]
    document: dict[str, Json] = field(factory=dict)
    name: str = ""


def write_report[T](
    source: object,
    path: str | os.PathLike[str],
    *,
    order: Order[T] | str | None = None,
    pattern: object = None,
    title: str | None = None,
    bare: bool = False,
    time: float | None = None,
) -> None:
    """Draw or tabulate `source`, and write the report to `path`.

    Args:
        source: A `Result`, an `Optimum`, a run file, the JSON of either result, or any elements.
        path: The output file. Its suffix sets the format: .html, .svg, .png, .pdf, .tex or .csv.
        order: The order whose domain holds the elements. By default, the one that `source` names,
            or else the default order.
        pattern: An element to find and mark in `source`, which must then be one host.
        title: Replaces the heading. Ignored for CSV.
        bare: Write only the pictures and their captions. Ignored for HTML and CSV.
        time: The time limit in seconds for the search for `pattern`.

    >>> write_report(["K5", "K3,3"], "kuratowski.svg", bare=True)
    """
    if (suffix := get_suffix(path)) not in _SUFFIXES:
        raise InputError(
            f"{path} has an unsupported suffix; use .html, .svg, .png, .pdf, .tex or .csv"
        )
    resolved_order: Order[Any] | None = (
        build_component("order", order) if isinstance(order, str) else order
    )
    if suffix == ".csv":
        if pattern is not None:
            raise InputError(
                "a CSV table cannot show a pattern; use .html, .svg, .png, .pdf or .tex"
            )
        write_text(path, [_render_table(source, resolved_order)])
        return
    if pattern is None:
        content = _build_gallery(source, resolved_order)
    else:
        resolved_order = resolved_order or resolve_order(find_default_name("order", "learn"))
        host = read_one(source, resolved_order.domain, allow_simplification=True)
        content = gallery.build_search_gallery(
            resolved_order, read_one(pattern, resolved_order.domain).element, host, time
        )
    content = evolve(content, title=title) if title else content
    if suffix in (".png", ".pdf"):
        write_bytes(path, [render_image(page_layout.lay_out_page(content, bare), suffix[1:])])
    elif suffix == ".svg":
        write_text(
            path, [html_svg.render_svg(page_layout.lay_out_page(content, bare), background=True)]
        )
    elif suffix == ".tex":
        write_text(
            path, [tikz.render_tikz(list(page_layout.lay_out_bands(content, tikz.WIDTH, bare)))]
        )
    else:
        write_text(path, [html_svg.render_page(content)])


def render_result_html(result: object) -> str:
    """Return `result`, a `Result` or an `Optimum`, as an HTML fragment."""
    return html_svg.render_fragment(_build_gallery(result, None, _MAX_INLINE_COUNT))


def render_witness_html[T](
    order: Order[T], pattern: T, host: Record[T], witness: Json
) -> str | None:
    """Return `host` with `witness` marked as HTML, or None if it is too large or not drawable."""
    if order.domain.size(host.element) > _MAX_INLINE_COUNT:
        return None
    try:
        return html_svg.render_fragment(
            gallery.build_witness_gallery(order, pattern, host, witness, "Yes")
        )
    except InputError:
        return None


def render_element_svg[T](element: T, domain: Drawing[T]) -> str:
    """Return the picture that `domain` draws of `element`, as SVG."""
    return html_svg.render_svg(domain.draw([element])[0], background=True)


def _read_listing(source: Any, order: Order[Any] | None, max_count: int | None) -> _Listing[Any]:
    """Read `source`. A plain file is read only until it has more than `max_count` elements."""
    if isinstance(source, Result | Optimum):
        domain = source.order.domain if isinstance(source, Result) else source.domain
        return _parse_document(source.to_json(), domain, "the result")
    if isinstance(source, list | tuple) and read_provenance(source).order:
        domain = choose_order(source, order).domain
        return _Listing(domain, read_obstructions(source, domain))
    if not is_file(source):
        domain = _resolve_domain({}, order)
        return _collect_chunks(read_chunks(source, domain), domain, max_count)
    with open_source(source) as file:
        document = file.document or {}
        domain = _resolve_domain(document, order)
        if "obstructions" in document or "best" in document:
            return _parse_document(document, domain, file.name)
        return _collect_chunks(read_file_chunks(file, domain), domain, max_count)


def _build_gallery(
    source: object, order: Order[Any] | None, max_count: int | None = None
) -> Gallery:
    listing = _read_listing(source, order, gallery.MAX_CARDS)
    domain, content, document = listing.domain, listing.content, listing.document
    with _reject_malformed_json(listing):
        if "obstructions" in document:
            return gallery.build_result_gallery(domain, content, document, max_count)
        if document:
            return gallery.build_optimum_gallery(domain, content.obstructions, document)
    plain_gallery = gallery.build_plain_gallery(domain, content.obstructions)
    notes = [f"Order: {content.order}."] if content.order else []
    if content.guarantee != Guarantee():
        notes.append(f"Guarantee of every list: {content.guarantee}.")
    return evolve(plain_gallery, notes=[*plain_gallery.notes, *notes])


def _render_table(source: object, order: Order[Any] | None) -> str:
    listing = _read_listing(source, order, None)
    content, constants = listing.content, {}
    if "obstructions" in listing.document or content.order:
        with _reject_malformed_json(listing):
            class_name = gallery.get_class_name(listing.document)
        constants = {
            "class": class_name,
            "order": content.order,
            "guarantee": str(content.guarantee),
        }
    return render_csv(listing.domain, content.obstructions, constants)


def _resolve_domain(document: dict[str, Any], order: Order[Any] | None) -> Domain[Any]:
    domain = order.domain if order else _build_document_domain(document)
    if document.get("items") and has_capability(domain, NamedItemDomain) and not domain.items:
        return domain.with_items(document["items"])
    return domain


def _build_document_domain(document: dict[str, Any]) -> Domain[Any]:
    if isinstance(document.get("order"), str):
        return cast("Domain[Any]", build_component("order", document["order"]).domain)
    spec = document.get("domain") or find_default_name("domain", "files")
    try:
        return cast("Domain[Any]", build_component("domain", str(spec)))
    except InputError:  # it takes parameters, or its plugin is not installed
        return cast("Domain[Any]", _TextDomain())


def _parse_document[T](document: dict[str, Json], domain: Domain[T], source: str) -> _Listing[T]:
    content = (
        parse_obstruction_list(document, domain, source)
        if "obstructions" in document
        else ObstructionList(parse_best_element(document, domain, source))
    )
    return _Listing(domain, content, document, source)


@contextmanager
def _reject_malformed_json[T](listing: _Listing[T]) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{listing.name} is not what `--json` prints: {error!r}") from None


def _collect_chunks[T](
    chunks: Iterable[Chunk[T]], domain: Domain[T], max_count: int | None
) -> _Listing[T]:
    elements: list[T] = []
    for chunk in chunks:
        elements += chunk.elements
        if max_count is not None and len(elements) > max_count:
            break
    return _Listing(domain, ObstructionList(elements))
