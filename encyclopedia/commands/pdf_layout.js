// Keeps each number on one line, and fits tables and formulas to the page. If one element overflows, the browser
// shrinks every page, and clips what still overflows.
(() => {
  "use strict";
  const MIN_TABLE_SCALE = 0.85;
  // A longer word may have to break at a character where a line normally cannot.
  const MAX_WORD_LENGTH = 20;
  // A longer number might not fit on any line.
  const MAX_NUMBER_LENGTH = 60;
  // A signed number with its exponent, digit groups and percent sign, or a short range, date or fraction.
  const MANTISSA = String.raw`\.?\d+(?:[, \u2009]\d{3}(?!\d)){0,5}(?:\.\d+){0,3}(?:,\d+(?![.,\d]))?`;
  const NUMBER = new RegExp(String.raw`(?:(?<![\p{L}\d])[-–−+])?${MANTISSA}(?:[eE][-–−+]?\d+)?(?:[-–/]\d+(?:\.\d+)?){0,2}(?:[ \u2009]?%)?`, "gu");
  const LONG_WORD = new RegExp(`\\S{${MAX_WORD_LENGTH + 1},}`, "g");
  const WORD_SEGMENT = /[^/_\\,;]{1,20}[/_\\,;]*|[/_\\,;]+/gu;
  const queryAll = (selector, parent = document) => [...parent.querySelectorAll(selector)];
  const getWidth = (element) => element.getBoundingClientRect().width;

  function listTextNodes() {
    const acceptNode = (node) => {
      if (node.nodeType === Node.TEXT_NODE) return NodeFilter.FILTER_ACCEPT;
      return node.matches("math, svg, script, style, .page-reference") ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_SKIP;
    };
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, acceptNode);
    const nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    return nodes;
  }

  // Wraps each number in `node` that could break, and lets a long word in a table cell break outside its numbers.
  function controlLineBreaks(node) {
    const text = node.data;
    const longWords = [...text.matchAll(LONG_WORD)];
    const isInLongWord = (offset) => longWords.some((word) => word.index <= offset && offset < word.index + word[0].length);
    const canBreak = (number) => /[-–/ \u2009]/.test(number[0]) || (number[0].length > 1 && isInLongWord(number.index));
    const numbers = [...text.matchAll(NUMBER)].filter((number) => number[0].length <= MAX_NUMBER_LENGTH && canBreak(number));
    const isInNumber = (offset) => numbers.some((number) => number.index < offset && offset < number.index + number[0].length);
    const breakOffsets = (longWords.length && node.parentElement.closest("th, td") ? longWords : [])
      .flatMap((word) => [...word[0].matchAll(WORD_SEGMENT)].slice(1).map((segment) => word.index + segment.index))
      .filter((offset) => !isInNumber(offset));
    const edits = [...breakOffsets.map((offset) => [offset, 0]), ...numbers.map((number) => [number.index, number[0].length])];
    if (!edits.length) return;
    const fragment = new DocumentFragment();
    let position = 0;
    for (const [offset, length] of edits.sort((a, b) => a[0] - b[0])) {
      const element = length
        ? Object.assign(document.createElement("span"), { className: "unbroken-number", textContent: text.slice(offset, offset + length) })
        : document.createElement("wbr");
      fragment.append(text.slice(position, offset), element);
      position = offset + length;
    }
    fragment.append(text.slice(position));
    node.replaceWith(fragment);
  }

  function getAvailableWidth(element) {
    let container = element.parentElement;
    while (/^(inline|contents)/.test(getComputedStyle(container).display)) container = container.parentElement;
    const style = getComputedStyle(container), box = container.getBoundingClientRect();
    const pageBox = document.body.getBoundingClientRect();
    const visibleWidth = Math.min(box.right, pageBox.right) - Math.max(box.left, pageBox.left);
    return visibleWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  }

  // Returns the column indexes of each table that `table` is split into. A narrow first column is in all of them.
  function partitionColumns(table) {
    const availableWidth = getAvailableWidth(table), rows = [...table.rows];
    if (getWidth(table) * MIN_TABLE_SCALE <= availableWidth || !rows.length) return [];
    const widths = [...rows[0].cells].map(getWidth);
    const isGrid = rows.every((row) => row.cells.length === widths.length && [...row.cells].every((cell) => cell.colSpan * cell.rowSpan === 1));
    if (!isGrid) return [];
    const repeatedIndexes = widths[0] < availableWidth / 3 ? [0] : [];
    const capacity = availableWidth - repeatedIndexes.length * widths[0];
    const groups = [];
    let usedWidth = Infinity;
    for (let index = repeatedIndexes.length; index < widths.length; index++) {
      if (usedWidth + widths[index] > capacity) {
        groups.push([...repeatedIndexes]);
        usedWidth = 0;
      }
      groups.at(-1).push(index);
      usedWidth += widths[index];
    }
    return groups;
  }

  function splitTable(table, columnGroups) {
    const tables = columnGroups.map((indexes, groupIndex) => {
      const copy = table.cloneNode(true);
      for (const row of copy.rows) row.replaceChildren(...[...row.cells].filter((_, index) => indexes.includes(index)));
      if (groupIndex) copy.style.marginTop = "1em";
      return copy;
    });
    table.replaceWith(...tables);
  }

  // Each step reads all its measurements before it changes the document, so that it needs only one layout.
  function fitWideElements() {
    for (const [table, groups] of queryAll("table").map((table) => [table, partitionColumns(table)])) {
      if (groups.length > 1) splitTable(table, groups);
    }
    for (const selector of ["table:not(table *)", "math:not(table *, svg *)"]) {
      const scales = queryAll(selector).map((element) => [element, getAvailableWidth(element) / Math.max(getWidth(element), element.scrollWidth - 1)]);
      for (const [element, scale] of scales) if (scale > 0 && scale < 0.999) element.style.zoom = 0.98 * scale;
    }
  }

  // Hidden text and page margins would request their fonts too late.
  for (const font of document.fonts) font.load();
  addEventListener("DOMContentLoaded", () => listTextNodes().forEach(controlLineBreaks));
  addEventListener("beforeprint", () => {
    document.documentElement.classList.add("measuring");
    fitWideElements();
    document.documentElement.classList.remove("measuring");
  }, { once: true });
})();
