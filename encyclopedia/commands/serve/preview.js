// Updates a previewed page when it changes, and shows the last build's diagnostics over it. Uses view_state.js.
(() => {
  const RECONNECT_DELAY_MS = 500;
  const STORAGE_KEY = `encyclopedia:preview:${location.pathname}`;
  const DISCONNECTED_REPORT = {
    failed: true,
    summary: "The preview server has stopped",
    text: "This page is no longer updated. It reconnects when you run `encyclopedia serve` on the same port.",
  };
  const REMOVED_PAGE_REPORT = { failed: true, summary: "This page was renamed, deleted or made private" };
  let { version, searchVersion } = document.currentScript.dataset;
  let eventSource, panel, reconnectTimer, connectionErrorCount = 0, isWarningPanelOpen = false;

  function showDiagnostics({ failed, summary, text, linkedPages = [] }) {
    panel?.remove();
    if (!text) return;
    // A shadow root isolates the panel's styles from the theme's.
    panel = document.createElement("encyclopedia-diagnostics");
    const details = panel.attachShadow({ mode: "open" }).appendChild(document.createElement("details"));
    const heading = details.appendChild(document.createElement("summary"));
    const body = details.appendChild(document.createElement("pre"));
    details.open = failed || isWarningPanelOpen;
    if (!failed) details.ontoggle = () => (isWarningPanelOpen = details.open);
    heading.textContent = summary;
    body.textContent = text;
    for (const path of linkedPages) {
      const href = `/${path.split("/").map(encodeURIComponent).join("/")}`;
      body.append("\n", Object.assign(document.createElement("a"), { href, textContent: path, style: "color: inherit" }));
    }
    details.setAttribute("role", failed ? "alert" : "status");
    details.style.cssText = `position: fixed; z-index: 2147483647; right: 12px; bottom: 12px; box-sizing: border-box;
      max-width: calc(100vw - 24px); max-height: 70vh; overflow: auto; padding: 8px 14px; border-radius: 6px;
      border: 2px solid ${failed ? "#ff6b6b" : "#e0b040"}; background: #1d1f24; color: #f4f4f4;
      font: 14px/1.45 system-ui, sans-serif`;
    heading.style.cssText = "cursor: pointer; font-weight: 600";
    body.style.cssText = "margin: 8px 0; font: 13px/1.45 ui-monospace, monospace; white-space: pre-wrap";
    document.documentElement.append(panel);
  }

  function showRemovalNotice(linkedPages) {
    const text = linkedPages.length ? "The build that removed it added:" : "It reappears here if you restore it.";
    showDiagnostics({ ...REMOVED_PAGE_REPORT, text, linkedPages });
  }

  const hasSameLayout = (otherVersion) => otherVersion.split(".")[0] === version.split(".")[0];
  const runAfterPaint = (callback) => requestAnimationFrame(() => setTimeout(callback));

  // Let site.js replace <main> without a reload, and return whether it did. A page with any other script must reload.
  function replaceContent(html) {
    const page = new DOMParser().parseFromString(html, "text/html");
    const nextVersion = page.querySelector("script[data-version]")?.dataset.version ?? "";
    const isKnownScript = ({ src }) => /\/(special\/static~\w+\/(site|search)|\.preview\/script)\.js/.test(src);
    if (!hasSameLayout(nextVersion) || ![...document.scripts, ...page.scripts].every(isKnownScript)) return false;
    const viewState = captureViewState();
    if (dispatchEvent(new CustomEvent("encyclopedia:content", { cancelable: true, detail: page }))) return false;
    restoreViewState(viewState, document.querySelector("main"));
    version = nextVersion;
    return true;
  }

  function reloadPage() {
    try {
      sessionStorage[STORAGE_KEY] = JSON.stringify({ viewState: captureViewState(), isWarningPanelOpen });
    } finally {
      location.reload();
    }
  }

  function restoreAfterReload() {
    const savedState = JSON.parse(sessionStorage[STORAGE_KEY] ?? "{}");
    delete sessionStorage[STORAGE_KEY];
    isWarningPanelOpen = savedState.isWarningPanelOpen;
    restoreViewState(savedState.viewState, document);
  }

  // The page is fetched even before a reload, which would show the browser's error page if the server had stopped.
  async function updatePage() {
    eventSource.close();
    const html = await fetch(location.href).then((response) => response.text()).catch(() => null);
    if (html === null) handleConnectionError();
    else if (replaceContent(html)) runAfterPaint(subscribe);
    else reloadPage();
  }

  function handleMessage({ data }) {
    const state = JSON.parse(data);
    connectionErrorCount = 0;
    if (state.searchVersion !== searchVersion) dispatchEvent(new Event("encyclopedia:search-index"));
    searchVersion = state.searchVersion;
    if (state.version !== version) updatePage();
    else if (state.addedPages && !state.failed) showRemovalNotice(state.addedPages);
    else showDiagnostics(state);
  }

  // Firefox does not retry a refused connection, and also reports one error when the reader leaves the page.
  function handleConnectionError() {
    eventSource.close();
    if (++connectionErrorCount === 2) showDiagnostics(DISCONNECTED_REPORT);
    reconnectTimer = setTimeout(subscribe, RECONNECT_DELAY_MS);
  }

  // A browser opens only six connections to a host, so a hidden tab closes its connection.
  function subscribe() {
    clearTimeout(reconnectTimer);
    eventSource?.close();
    if (document.hidden) return;
    eventSource = new EventSource(`/.preview/events?${location.pathname}`);
    eventSource.onmessage = handleMessage;
    eventSource.onerror = handleConnectionError;
  }

  function initialize() {
    // The server delays its next build until this page subscribes.
    runAfterPaint(subscribe);
    restoreAfterReload();
  }

  document.addEventListener("visibilitychange", subscribe);
  addEventListener("beforeprint", () => panel?.style.setProperty("display", "none"));
  addEventListener("afterprint", () => panel?.style.removeProperty("display"));
  // Deferred scripts, such as search.js, have run by DOMContentLoaded. This async script can run before or after it.
  if (performance.getEntriesByType("navigation")[0].domContentLoadedEventStart) initialize();
  else addEventListener("DOMContentLoaded", initialize);
})();
