// Captures and restores what the reader has changed on a page: <details> elements, the search box and the scroll position.

const MAX_KEY_LENGTH = 500;
// Whether each <details> was open as served. One that the reader has not toggled follows its source.
const initialOpenStates = new WeakMap();
const getSearchInput = () => document.getElementById("site:search");

function describeDetails(element) {
  const title = element.querySelector("summary")?.textContent ?? "";
  const body = element.textContent.replace(title, "").slice(0, MAX_KEY_LENGTH);
  return { title, body, isOpen: element.open, isToggled: element.open !== (initialOpenStates.get(element) ?? false) };
}

// Return a map from the indexes of `current` to their matches in `previous`, since an edit can add, move or retitle any.
function matchDetails(previous, current) {
  const keyFunctions = [({ title, body }) => `${title}\0${body}`, ({ body }) => body, ({ title }) => title];
  if (previous.length === current.length) keyFunctions.push(() => "");
  const matches = new Map(), unmatched = new Set(previous);
  for (const getKey of keyFunctions) {
    const candidatesByKey = Map.groupBy(unmatched, getKey);
    current.forEach((description, index) => {
      const match = !matches.has(index) && candidatesByKey.get(getKey(description))?.shift();
      if (unmatched.delete(match)) matches.set(index, match);
    });
  }
  return matches;
}

function captureViewState() {
  const input = getSearchInput();
  return {
    details: [...document.querySelectorAll("details")].map(describeDetails),
    scrollPosition: { left: scrollX, top: scrollY },
    search: input && { query: input.value, isFocused: input === document.activeElement, isOpen: input.form.matches(".open") },
  };
}

// Apply `viewState`, if there is one, after the content of `replacedNode` was loaded or replaced.
function restoreViewState(viewState, replacedNode) {
  for (const element of replacedNode.querySelectorAll("details")) initialOpenStates.set(element, element.open);
  if (!viewState) return;
  const elements = [...document.querySelectorAll("details")];
  for (const [index, { isOpen, isToggled }] of matchDetails(viewState.details, elements.map(describeDetails)))
    if (isToggled) elements[index].open = isOpen;
  const input = getSearchInput();
  if (viewState.search && replacedNode.contains(input)) {
    input.value = viewState.search.query;
    if (viewState.search.isFocused) input.focus({ preventScroll: true });
    if (viewState.search.isOpen) input.dispatchEvent(new Event("input"));
  }
  scrollTo({ ...viewState.scrollPosition, behavior: "instant" });
}
