// Progressive enhancement: colour scheme toggle, link previews, sliders and copy buttons.
(() => {
  "use strict";
  const html = document.documentElement;
  const queryAll = (selector, parent = document) => [...parent.querySelectorAll(selector)];
  const createElement = (tag, properties) => Object.assign(document.createElement(tag), properties);

  // localStorage throws in some private windows; the setting then lasts for one page.
  const SCHEME_KEY = "encyclopedia:scheme";
  try {
    if (localStorage[SCHEME_KEY]) html.dataset.scheme = localStorage[SCHEME_KEY];
  } catch {}

  function addSchemeButton() {
    const darkQuery = matchMedia("(prefers-color-scheme: dark)");
    const isDark = () => (html.dataset.scheme ? html.dataset.scheme === "dark" : darkQuery.matches);
    const button = createElement("button", { type: "button", className: "scheme", title: formatWord("button.dark_colours") });
    const updateButton = () => button.setAttribute("aria-pressed", isDark());
    button.setAttribute("aria-label", button.title);
    button.onclick = () => {
      const dark = !isDark();
      if (dark === darkQuery.matches) delete html.dataset.scheme;
      else html.dataset.scheme = dark ? "dark" : "light";
      updateButton();
      try {
        localStorage[SCHEME_KEY] = html.dataset.scheme ?? "";
      } catch {}
    };
    darkQuery.addEventListener("change", updateButton);
    updateButton();
    document.querySelector(".masthead")?.append(button);
  }

  const getTex = (math) => math.querySelector("annotation")?.textContent ?? "";

  function createCopyButton(label, getText) {
    const button = createElement("button", { type: "button", textContent: label });
    button.onclick = async () => {
      button.setAttribute("aria-live", "polite");
      try {
        await navigator.clipboard.writeText(getText());
        button.textContent = formatWord("button.copied");
      } catch {
        prompt(formatWord("button.copy_prompt"), getText());
      }
      setTimeout(() => (button.textContent = label), 1500);
    };
    return button;
  }

  function addCiteButtons() {
    for (const source of queryAll("[data-copy]")) source.after(createCopyButton(source.dataset.copy, () => source.textContent));
  }

  function initTexCopying() {
    // Buttons are added on hover or focus, since a page may have thousands of formulas.
    const addCopyButton = ({ target, pointerType }) => {
      // A button that appeared under a finger would receive the tap.
      const display = pointerType !== "touch" && target.closest?.(".math-display");
      if (!display || !display.querySelector("annotation") || display.querySelector("button")) return;
      display.append(createCopyButton(formatWord("button.copy_tex"), () => getTex(display)));
    };
    addEventListener("pointerover", addCopyButton);
    addEventListener("focusin", addCopyButton);
    // In copied plain text, each formula is replaced by its TeX source.
    addEventListener("copy", (event) => {
      const selection = getSelection();
      if (selection.isCollapsed) return;
      const range = selection.getRangeAt(0).cloneRange();
      const findEnclosingMath = (node) => (node.closest ? node : node.parentElement).closest("math");
      const [startMath, endMath] = [findEnclosingMath(range.startContainer), findEnclosingMath(range.endContainer)];
      if (startMath) range.setStartBefore(startMath);
      if (endMath) range.setEndAfter(endMath);
      let content = range.cloneContents();
      if (!content.querySelector("math")) return;
      // Without their ancestors, the selected cells or rows would not form a table.
      for (let ancestor = range.commonAncestorContainer; ancestor.matches(":not(main, body, html)"); ancestor = ancestor.parentElement) {
        const clone = ancestor.cloneNode();
        clone.append(content);
        content = clone;
      }
      const container = createElement("div", { className: "clipboard" });
      container.append(content);
      for (const button of queryAll("button", container)) button.remove();
      event.clipboardData.setData("text/html", container.innerHTML);
      for (const math of queryAll("math", container)) {
        const delimiter = math.hasAttribute("display") ? "$$" : "$";
        math.replaceWith(createElement("span", { className: "tex", textContent: delimiter + getTex(math) + delimiter }));
      }
      // innerText separates cells with tabs and blocks with newlines, but only in a rendered element.
      document.body.append(container);
      event.clipboardData.setData("text/plain", container.innerText);
      container.remove();
      event.preventDefault();
    });
  }

  // Each stop has the values and marker transforms that the build computed.
  function initSliders() {
    for (const input of queryAll(".sweep input")) {
      const figure = input.closest(".sweep");
      const stops = JSON.parse(input.dataset.stops);
      input.oninput = () => {
        const [readings, transforms] = stops[input.value];
        queryAll(".readings dd", figure).forEach((cell, index) => (cell.textContent = readings[index]));
        queryAll(".marker", figure).forEach((marker, index) => marker.setAttribute("transform", transforms[index]));
        const labels = queryAll(".readings dt", figure).map((name, index) => `${name.textContent} ${readings[index]}`);
        input.setAttribute("aria-valuetext", labels.join(", "));
      };
      input.oninput();
      input.parentElement.hidden = false;
    }
  }

  function initPreviews() {
    const root = new URL(html.dataset.root || ".", location).pathname;
    const tooltip = createElement("div", { className: "preview", id: "site:preview", hidden: true });
    tooltip.setAttribute("role", "tooltip");
    let activeLink, timer;

    const hideTooltip = () => {
      clearTimeout(timer);
      activeLink?.removeAttribute("aria-describedby");
      activeLink = null;
      tooltip.hidden = true;
    };
    const showTooltip = async (link) => {
      const { pathname } = new URL(link.getAttribute("href"), location);
      if (pathname === location.pathname) return;
      const address = decodeURIComponent(pathname.slice(root.length)).replace(/\.html$/, "");
      const page = await window.encyclopedia?.preview?.(address);
      if (!page || link !== activeLink) return;
      tooltip.replaceChildren(createElement("p", { className: "kind" }), createElement("b"), createElement("p"));
      [page.kind, page.title, page.summary].forEach((text, index) => tooltip.children[index].append(encyclopedia.createIsolate(text)));
      const main = document.querySelector("main");
      main.append(tooltip);
      tooltip.hidden = false;
      const linkRect = link.getBoundingClientRect(), mainRect = main.getBoundingClientRect();
      const alignedLeft = html.dir === "rtl" ? linkRect.right - tooltip.offsetWidth : linkRect.left;
      const left = Math.max(8, Math.min(alignedLeft, html.clientWidth - tooltip.offsetWidth - 8));
      const isAbove = linkRect.bottom + tooltip.offsetHeight + 16 > innerHeight && linkRect.top > tooltip.offsetHeight + 16;
      tooltip.style.left = `${left - mainRect.left}px`;
      tooltip.style.top = `${(isAbove ? linkRect.top - tooltip.offsetHeight - 6 : linkRect.bottom + 6) - mainRect.top}px`;
      link.setAttribute("aria-describedby", tooltip.id);
    };
    const handleEnter = ({ target, pointerType }) => {
      const link = target.closest?.("a.internal");
      if (tooltip.contains(target) || (link && link === activeLink && !tooltip.hidden)) return clearTimeout(timer);
      // These list items already show the summary.
      if (!link || pointerType === "touch" || link.matches(".listing .rows li:has(p) a")) return;
      hideTooltip();
      activeLink = link;
      timer = setTimeout(showTooltip, 250, link);
    };
    // The delay lets the pointer move onto the tooltip.
    const handleLeave = ({ target }) => {
      if (!activeLink?.contains(target) && !tooltip.contains(target)) return;
      clearTimeout(timer);
      timer = setTimeout(hideTooltip, 200);
    };
    const main = document.querySelector("main");
    for (const name of ["pointerover", "focusin"]) main.addEventListener(name, handleEnter);
    for (const name of ["pointerout", "focusout"]) main.addEventListener(name, handleLeave);
    addEventListener("keydown", ({ key }) => key === "Escape" && hideTooltip());
  }

  function initScrollSpy() {
    const markCurrentSection = () => {
      const links = queryAll(".contents a");
      const headings = links.map((link) => document.getElementById(decodeURIComponent(link.hash.slice(1))));
      const currentIndex = headings.findLastIndex((heading) => heading?.getBoundingClientRect().top < innerHeight / 4);
      links.forEach((link, index) => (link.ariaCurrent = index === currentIndex ? "location" : null));
    };
    addEventListener("scroll", markCurrentSection, { passive: true });
  }

  // On a narrow screen, the contents are a menu that covers the text.
  function initContentsMenu() {
    const closeMenu = () => document.querySelector(".contents details")?.removeAttribute("open");
    addEventListener("click", ({ target }) => target.closest(".contents summary") || closeMenu());
    addEventListener("keydown", ({ key, target }) => {
      if (key !== "Escape") return;
      target.closest(".contents details[open]")?.querySelector("summary").focus();
      closeMenu();
    });
  }

  // Put each part of "a, \qquad b" on its own line. Return a function that undoes this, or nothing if `math` has one part.
  function stackFormulaParts(math) {
    const row = math.querySelector(":scope > * > mrow > mtable:only-child > mtr:only-child > mtd:nth-child(2)") ?? math.querySelector("semantics > mrow");
    const isSeparator = (node) => node.matches('mspace[width="2em"]') && /^[,;]$/.test(node.previousElementSibling?.textContent);
    const nodes = [...(row?.children ?? [])];
    if (!nodes.some(isSeparator)) return;
    const separators = nodes.filter(isSeparator), appendMath = (parent, tag) => parent.appendChild(document.createElementNS(math.namespaceURI, tag));
    const table = appendMath(row, "mtable"), appendLine = () => appendMath(appendMath(table, "mtr"), "mtd");
    table.classList.add("stacked");
    let line = appendLine();
    for (const node of nodes) {
      if (separators.includes(node)) line = appendLine();
      else line.append(node);
    }
    row.replaceChildren(table);
    return () => row.replaceChildren(...nodes);
  }

  // An overflowing display formula is scaled down to at least 80%, then stacked, then scrolls. In print, --ems scales it to fit.
  let fittedWidth, undoFunctions = [];
  function fitFormulas() {
    const displays = queryAll(".math-display > math");
    fittedWidth = innerWidth;
    for (const math of displays) math.style.removeProperty("--fit");
    for (const undo of undoFunctions) undo?.();
    undoFunctions = displays.filter((math) => 0.8 * math.scrollWidth > math.parentElement.clientWidth).map(stackFormulaParts);
    const sizes = displays.map((math) => [math.scrollWidth, math.parentElement.clientWidth, getComputedStyle(math).fontSize]);
    const overflowingInline = queryAll("math:not([display])").filter((math) => math.scrollWidth > math.clientWidth + 4 && math.clientWidth);
    displays.forEach((math, index) => {
      const [requiredWidth, availableWidth, fontSize] = sizes[index];
      const ems = Math.ceil(requiredWidth / parseFloat(fontSize));
      if (ems > 30) math.style.setProperty("--ems", ems);
      if (requiredWidth > availableWidth) math.style.setProperty("--fit", Math.max(0.8, (availableWidth - 4) / requiredWidth));
    });
    for (const math of overflowingInline) {
      math.tabIndex = 0;
      math.classList.add("scrolls");
    }
  }

  function initFormulaFitting() {
    addEventListener("load", () => document.fonts.ready.then(fitFormulas));
    addEventListener("beforeprint", fitFormulas);
    addEventListener("resize", () => fittedWidth !== innerWidth && fitFormulas());
  }

  // In print, no number in a table breaks across lines, and --rems scales a wide table to fit. The book has its own layout.
  function fitTables() {
    const tables = queryAll("main table:not(.printed-page *, table *)");
    for (const cell of tables.flatMap((table) => queryAll("td", table))) {
      cell.classList.toggle("number", /^[^\p{L}\s]*\d(e[-+]?\d+)?[^\p{L}\s]*$/iu.test(cell.textContent.trim()));
    }
    for (const table of tables) table.classList.add("measured");
    const widths = tables.map((table) => table.offsetWidth / parseFloat(getComputedStyle(html).fontSize));
    tables.forEach((table, index) => {
      table.classList.remove("measured");
      table.style.setProperty("--rems", Math.ceil(widths[index]) || 1);
    });
  }

  function initPrintExpansion() {
    let expandedDetails = [];
    addEventListener("beforeprint", () => {
      expandedDetails = queryAll(":is(.prose details, .long-table, .cite):not([open])");
      for (const details of expandedDetails) details.open = true;
      fitTables();
    });
    addEventListener("afterprint", () => expandedDetails.forEach((details) => (details.open = false)));
  }

  // A link may name a ledger row by the start of its key, as #A-2 does for "A-2 (second half)".
  function resolveLedgerFragment() {
    if (!location.hash || document.getElementById(location.hash.slice(1))) return;
    const row = queryAll(".record.ledger[id]").find((item) => item.id.startsWith(`${location.hash.slice(1)}-`));
    if (row) location.replace(`#${row.id}`);
  }

  addEventListener("DOMContentLoaded", () => {
    for (const initialize of [
      resolveLedgerFragment,
      addSchemeButton, addCiteButtons, initTexCopying, initSliders,
      initPreviews, initScrollSpy, initContentsMenu, initPrintExpansion, initFormulaFitting,
    ]) initialize();
  });

  // The preview server dispatches the updated document. Cancelling the event prevents a reload.
  addEventListener("encyclopedia:content", (event) => {
    document.querySelector("main").replaceChildren(...event.detail.querySelector("main").childNodes);
    document.title = event.detail.title;
    for (const initialize of [addCiteButtons, initSliders, fitFormulas]) initialize();
    document.fonts.ready.then(fitFormulas);
    event.preventDefault();
  });
})();
