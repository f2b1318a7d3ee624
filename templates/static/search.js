// The search box, previews, and the loading of the index: see docs/search.md.
(() => {
  const root = new URL(document.documentElement.dataset.root || ".", location.href);
  const BATCH_SIZE = 10;

  function crc32(text) {
    let checksum = -1;
    for (const byte of new TextEncoder().encode(text)) {
      checksum ^= byte;
      for (let bit = 8; bit--;) checksum = (checksum >>> 1) ^ (checksum & 1 && 0xedb88320);
    }
    return ~checksum >>> 0;
  }

  let files = {};
  const loadFile = (name, version, directory = "search") => files[name] ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = `${root}special/${directory}/${name}.js?${version}`;
    script.onload = script.onerror = () => {
      script.remove();
      if (script.data) return resolve(script.data);
      delete files[name];
      reject(Error(`Cannot load ${script.src}`));
    };
    document.head.append(script);
  });
  const loadIndex = () => loadFile("index", Date.now());
  // The preview server dispatches this event after it rebuilds the index.
  addEventListener("encyclopedia:search-index", () => files = {});

  async function loadSpellingRules() {
    const [version] = await loadIndex();
    return Promise.all([loadFile("search-spelling", version, "static"), loadFile("plurals", version)]);
  }

  async function loadVersioned(name) {
    const [version] = await loadIndex(), [fileVersion, data] = await loadFile(name, version);
    if (fileVersion == version) return data;
    files = {};
    throw Error("The site has changed");
  }

  async function loadPreview(address) {
    const [version, sizes] = await loadIndex();
    const pages = await loadFile(`pages-${Math.floor(crc32(address) / 2 ** 32 * sizes.length)}`, version);
    const page = pages.find((record) => record[0] == address);
    return page ? { title: page[1], kind: page[2], summary: page[3] } : null;
  }

  let engine;
  async function loadEngine() {
    const [version] = await loadIndex();
    const [createEngine] = await Promise.all([loadFile("search-engine", version, "static"), loadSpellingRules()]);
    return engine ??= createEngine({ root, BATCH_SIZE, crc32, loadFile, loadIndex, loadVersioned, loadSpellingRules });
  }

  function search(query, limit = BATCH_SIZE) {
    const runQuery = async () => (await loadEngine()).findResults(query.trim(), limit);
    // Retry once, in case the site has changed.
    return runQuery().catch(runQuery);
  }
  search.terms = async (text) => (await loadEngine()).listTerms(text);

  // On a right-to-left page, a text that starts with a Latin term is still right to left.
  function createIsolate(...children) {
    const isolate = document.createElement("bdi");
    isolate.append(...children);
    if (document.dir != "rtl" || !/[\u0590-\u08ff]/.test(isolate.textContent)) return isolate;
    isolate.dir = "rtl";
    // The same numbers as in render/bidi.py.
    for (const node of isolate.childNodes)
      node.data &&= node.data.replace(/(?<![^\s([])[-−+±]\d+([.,٫]\d+)*%?|\b\d{4}-\d\d-\d\d\b/g, "\u2066$&\u2069");
    return isolate;
  }
  window.encyclopedia = { search, preview: loadPreview, createIsolate };

  const input = document.getElementById("site:search"), form = input?.form;
  if (!form) return;
  const setAttributes = (element, attributes) =>
    Object.entries(attributes).forEach((pair) => element.setAttribute(...pair));
  function createElement(tag, attributes, ...children) {
    const element = document.createElement(tag);
    setAttributes(element, attributes);
    element.append(...children);
    return element;
  }
  const highlightHits = (parts) => createIsolate(...parts.map((part, n) => n % 2 ? createElement("mark", {}, part) : part));
  const list = createElement("div", { id: "site:results", role: "listbox", "aria-label": formatWord("search.results") });
  const status = createElement("p", { role: "status" });
  let selectedIndex = 0, lastRequestId = 0, lastUpdate;

  function setOpen(isOpen) {
    form.classList.toggle("open", isOpen);
    list.hidden = !isOpen || !list.firstChild;
    setAttributes(input, { "aria-expanded": !list.hidden });
    if (list.hidden) input.removeAttribute("aria-activedescendant");
  }

  // The history entry holds the query, because a page opened from disk may have no storage.
  const saveQuery = (searchQuery) => history.replaceState({ ...history.state, searchQuery }, "");

  function closeResults() {
    lastRequestId++;
    status.textContent = "";
    if (history.state?.searchQuery) saveQuery("");
    setOpen(false);
  }

  function selectOption(number) {
    [...list.children].forEach((option, n) => setAttributes(option, { "aria-selected": n == number }));
    const option = list.children[selectedIndex = number];
    if (option) setAttributes(input, { "aria-activedescendant": option.id });
    option?.scrollIntoView({ block: "nearest" });
  }

  async function showResults(first) {
    const requestId = ++lastRequestId, query = input.value.trim();
    if (!query) return closeResults();
    const { total, hits = [], correctedQuery } = await search(query, first + BATCH_SIZE).catch(() => ({}));
    if (requestId != lastRequestId) return;
    const createOption = (n, attributes, ...children) =>
      createElement("a", { id: `site:result:${n}`, role: "option", tabindex: -1, ...attributes }, ...children);
    list.replaceChildren(...hits.map((hit, n) => createOption(n, { href: hit.url },
      createElement("b", {}, highlightHits(hit.heading)), " ",
      createElement("small", {},
        [hit.address.split("/").slice(0, -1).join(" / ") || hit.kind, hit.volume].filter(Boolean).join(" · ")), " ",
      createElement("span", {}, highlightHits(hit.excerpt)))));
    if (total > hits.length)
      list.appendChild(createOption("more", {}, formatWord("search.more_results"))).onclick = () => updateResults(hits.length);
    status.replaceChildren(createIsolate(
      correctedQuery ? formatWord("search.corrected", { query, count: total, correction: correctedQuery })
      : total ? formatWord("search.result_count", { count: total })
      : total == 0 ? formatWord("search.nothing_found", { query }) : formatWord("search.unavailable")));
    setOpen(true);
    selectOption(first);
    return true;
  }
  const updateResults = (first = 0) => lastUpdate = showResults(first);

  list.onclick = () => saveQuery(input.value);
  addEventListener("pageshow", () => {
    if (!history.state?.searchQuery) return;
    input.value = history.state.searchQuery;
    input.focus();
    updateResults();
  });
  addEventListener("encyclopedia:search-index", () => form.matches(".open") && updateResults());
  input.oninput = () => updateResults();
  input.onfocus = () => Promise.all([loadEngine(), loadVersioned("lengths")]).catch(() => {});
  input.onclick = () => list.hidden && updateResults();
  for (const type of ["focusin", "click"])
    document.addEventListener(type, (event) => form.contains(event.target) || closeResults());
  input.onkeydown = (event) => {
    if (event.isComposing || event.keyCode == 229) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key], count = list.children.length;
    if (step) list.hidden ? updateResults() : selectOption((selectedIndex + step + count) % count);
    else if (event.key != "Escape") return;
    else if (!input.value) input.blur();
    else {
      if (!status.textContent) input.value = "";
      closeResults();
    }
    event.preventDefault();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (await (list.hidden ? updateResults() : lastUpdate)) list.children[selectedIndex]?.click();
  };
  const panel = createElement("div", { class: "search-results", tabindex: -1 }, status, list);
  panel.onmousedown = (event) => event.preventDefault();
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.isContentEditable || event.target.matches("input:not([type=range]),textarea,select");
    if (event.key != "/" || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
  setAttributes(input, { role: "combobox", "aria-autocomplete": "list", "aria-controls": list.id });
  form.append(panel);
  setOpen(false);
  form.hidden = false;
})();
