// Query parsing, ranking and excerpts. search.js loads this script for the first search.
document.currentScript.data = ({ root, BATCH_SIZE, crc32, loadFile, loadIndex, loadVersioned, loadSpellingRules }) => {
  const SHARD_COUNT = 128, EXCERPT_LENGTH = 150;

  // Tokenization must match render/search/terms.py.
  const LETTER = "[\\p{L}\\p{N}\\p{M}]";
  const RANGES = "[\u0e00-\u0eff\u3005-\u30ff\u3400-\u9fff\uac00-\ud7a3\u{20000}-\u{3ffff}]";
  const SPACED = `(?:(?!${RANGES})${LETTER})`;
  const WORD = RegExp(`(?:(?=${RANGES})${LETTER})+|${SPACED}+(?:\\+\\+|#(?!${SPACED}))?`, "gu");
  const UNSPACED = RegExp(RANGES, "u"), SPACED_LETTER = RegExp(SPACED, "u");
  const REPLACEMENTS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ",
    "\u064a": "\u06cc", "\u0649": "\u06cc", "\u0643": "\u06a9", "\u0671": "\u0627" };
  const OPERATOR = /[\u2200-\u22ff]/g, SYMBOL = /^[α-ω\u2200-\u22ff]$/;
  const normalizeText = (text) => text.normalize("NFKD").toLowerCase()
    .replace(/[\u0300-\u036f\u0591-\u05bd\u0640\u064b-\u065f\u0670\ufe00-\ufe0f\xad]/g, "").normalize()
    .replace(/[ßæœøłđıς\u064a\u0649\u0643\u0671]/g, (letter) => REPLACEMENTS[letter])
    .replace(/[\u0629\u06be\u06c1\u06d5]/g, "\u0647")
    .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => digit.charCodeAt() % 16);
  const splitWords = (text) => normalizeText(text).match(WORD) || [];
  const splitBigrams = (word) =>
    UNSPACED.test(word) ? [...word].map((letter, index, letters) => letter + (letters[index + 1] || "")) : [word];
  const getNameTerm = (name) => "=" + (splitWords(name).join("") || crc32(name.trim()));
  const getShard = ([first, second = ""]) => crc32(first < "\x80" ? first + second : first) % SHARD_COUNT;
  const listTerms = (text) =>
    [...splitWords(text).flatMap(splitBigrams), getNameTerm(text)].map((term) => [term, getShard(term)]);

  // A term is optional if it has a particle, or may span two words.
  const PARTICLE = /(?<=[가-힣]{2}|\w)(?:으로|에서|에게|부터|까지|이란|[이가의에와과로란])[는도의]?(?![가-힣])|(?<=[가-힣\w])[은는을를](?![가-힣])|(?<=[ァ-鿿\w])(?:とは|[のはをがにでと])(?![ぁ-ゖ])/g;
  const createForm = (term, weight, allowsPrefix) => ({
    term, weight, allowsPrefix,
    stem: term.replace(/(?<=[a-z]{3})(?:ies|(?<=[sxh])es|(?<!s)s)$|(?<=[a-z]{4})(?:ing|ed|e|y)$/, ""),
    isExact: /^.$/u.test(term) && !UNSPACED.test(term),
  });

  // Return the terms of `query`. A page matches a term if it has any of the term's `forms`.
  async function parseQuery(query) {
    const [{ listSpellings, listEquivalents }, irregularEndings] = await loadSpellingRules();
    const getTerms = (text, step) => splitWords(text).flatMap((word) => splitBigrams(word).filter(
      (_, index, terms) => !index || (index < terms.length - 1 && (index % step == 0 || index == terms.length - 2))));
    const required = getTerms(query.normalize().replace(PARTICLE, " "), 2);
    const words = getTerms(query, 1), operators = query.match(OPERATOR) || [];
    if (!words.length) required.push(...operators);
    const compounds = words.slice(1, 32).map((word, n) => [words[n], word]).filter((pair) => !UNSPACED.test(pair));
    return [...new Set([...words, ...required, ...operators])].slice(0, 32).map((term) => {
      const spellings = listSpellings(term).filter((spelling) => spelling != term);
      const equivalents = listEquivalents(term, irregularEndings);
      const joined = compounds.filter((pair) => pair.includes(term)).map((pair) => pair.join(""));
      return {
        term,
        variants: [...spellings, ...equivalents],
        forms: [
          createForm(term, 1, true),
          ...spellings.map((spelling) => createForm(spelling, 0.9, true)),
          ...[...equivalents, ...joined].map((variant) => createForm(variant, 0.6, false)),
        ],
        isOptional: !required.includes(term),
      };
    });
  }

  async function loadPage(number) {
    const [version, sizes] = await loadIndex();
    let bundle = 0;
    while (number >= sizes[bundle]) number -= sizes[bundle++];
    return (await loadFile(`pages-${bundle}`, version))[number];
  }

  async function scanTerms(stem, onMatch) {
    const key = " " + stem, pattern = /([^ !^*:]*)([!^*]?):?(\d*)/y;
    (await loadVersioned(`terms-${getShard(stem)}`)).split("|").forEach((terms, page) => {
      for (let offset = -1; (offset = terms.indexOf(key, offset + 1)) >= 0;) {
        pattern.lastIndex = offset + 1;
        const [, term, fieldSuffix, count] = pattern.exec(terms);
        onMatch(page, term, fieldSuffix, +count || 1);
      }
    });
  }

  const FIELD_WEIGHTS = { "": 0, "*": 0.3, "^": 0.7, "!": 1 }, NAME_WEIGHTS = { "*": 1e3, "^": 1e5, "!": 1e7 };
  const getMatchWeight = ({ term, stem, isExact, weight, allowsPrefix }, match) =>
    weight * (match == term || UNSPACED.test(term) ? 1 : isExact ? 0
      : /^(e?[sd]?|ing|y|ie[sd])$/.test(match.slice(stem.length)) ? 0.6 : allowsPrefix && match.startsWith(term) ? 0.25 : 0);

  async function loadPostings({ forms }) {
    const pages = new Map();
    await Promise.all(forms.map((form) => scanTerms(form.stem, (page, match, fieldSuffix, count) => {
      const weight = getMatchWeight(form, match);
      if (!weight) return;
      const [maxWeight, frequency, field] = pages.get(page) || [0, 0, 0];
      pages.set(page, [
        Math.max(maxWeight, weight),
        frequency + weight * (fieldSuffix ? 2 : count),
        Math.max(field, weight * FIELD_WEIGHTS[fieldSuffix]),
      ]);
    })));
    return pages;
  }

  // Rank by BM25, with exact name matches first.
  async function rankPages(query, terms) {
    const name = getNameTerm(query), exact = new Map(), prefix = new Map();
    // A name term omits operators, so "∑ rule" as a variant of "sum rule" would match the title "Rule".
    const variantNames = terms.flatMap(({ term, variants }) => variants
      .filter((variant) => terms.length == 1 || !variant.match(OPERATOR))
      .map((variant) => getNameTerm(splitWords(query).map((word) => word == term ? variant : word).join(" ") || variant)));
    const nameScan = Promise.all([name, ...variantNames].map((key, n) => scanTerms(key, (page, term, fieldSuffix) => {
      if (term == key) exact.set(page, Math.max(exact.get(page) || 0, NAME_WEIGHTS[fieldSuffix] * (n ? 0.5 : 1)));
      else if (!n && fieldSuffix != "*") prefix.set(page, Math.max(prefix.get(page) || 0, name.length / term.length));
    })));
    const [logLengths, , ...postings] =
      await Promise.all([loadVersioned("lengths"), nameScan, ...terms.map(loadPostings)]);
    const lengths = logLengths.map((logLength) => 2 ** (logLength / 4));
    const sum = (values) => values.reduce((a, b) => a + b, 0);
    const meanLength = sum(lengths) / lengths.length;
    const idf = postings.map((list) =>
      Math.log(1 + lengths.length / (0.5 + sum([...list.values()].map((posting) => posting[0])))));
    const required = postings.filter((_, n) => !terms[n].isOptional);
    const matches = [...required[0]?.keys() || []].filter((page) => required.every((list) => list.has(page)));
    return [...new Set([...matches, ...exact.keys(), ...terms.length == 1 ? prefix.keys() : []])].map((page) => {
      const damping = 1.2 * (0.4 + 0.6 * lengths[page] / meanLength);
      const score = sum(postings.map((list, n) => {
        const [maxWeight, frequency, field] = list.get(page) || [0, 0, 0];
        return idf[n] * (maxWeight * frequency / (frequency + damping * maxWeight || 1) + field);
      }));
      return { page, score: (exact.get(page) || 0) + (score + 1) * (1 + 3 * (prefix.get(page) || 0)) };
    }).sort((a, b) => b.score - a.score);
  }

  // Return `query` with its typos corrected: the title that is one edit away, or else the nearest indexed words.
  const titleIndexes = new WeakMap();
  async function correctQuery(query, terms) {
    const [[{ findNearest }], titleBatches] = await Promise.all([loadSpellingRules(), loadVersioned("titles")]);
    const incrementCount = (counts, key) => counts.set(key, (counts.get(key) || 0) + 1);
    if (!titleIndexes.has(titleBatches)) {
      const titlesByName = new Map(), nameCounts = new Map(), wordCounts = new Map();
      for (const title of titleBatches.flat()) {
        const words = splitWords(title);
        titlesByName.set(words.join(""), title);
        incrementCount(nameCounts, words.join(""));
        words.forEach((word) => incrementCount(wordCounts, word));
      }
      titleIndexes.set(titleBatches, [titlesByName, nameCounts, wordCounts]);
    }
    const [titlesByName, nameCounts, wordCounts] = titleIndexes.get(titleBatches), words = splitWords(query);
    const name = words.join(""), nearestName = name.length > 2 && !UNSPACED.test(name) && findNearest(name, nameCounts, 1);
    if (nearestName) return titlesByName.get(nearestName);
    const corrections = new Map();
    await Promise.all(terms.map(async ({ term, forms }) => {
      if (term.length < 4 || UNSPACED.test(term) || (await loadPostings({ forms })).size) return;
      const counts = new Map(wordCounts);
      await scanTerms(term.slice(0, 2), (_, match) => incrementCount(counts, match));
      corrections.set(term, findNearest(term, counts, term.length < 8 ? 1 : 2));
    }));
    return words.some((word) => corrections.get(word)) && words.map((word) => corrections.get(word) || word).join(" ");
  }

  const JOINER = "[-_^\u2010\u2013\u200c]";
  // A hit is [start, end, term index].
  function findHits(text, terms) {
    const shifts = [[0, 0]], hits = [];
    const folded = text.replace(/[^\0-\x7f가-힣一-鿿]/gu, (letter, offset) => {
      const normalized = normalizeText(letter), shift = shifts[0][1];
      if (normalized.length != letter.length)
        shifts.unshift([offset - shift + normalized.length, shift + letter.length - normalized.length]);
      return normalized;
    }).toLowerCase();
    const mapOffset = (offset) => offset + shifts.find(([from]) => from <= offset)[1];
    terms.forEach(({ forms }, n) => forms.forEach((form) => {
      const isUnspaced = UNSPACED.test(form.term) || SYMBOL.test(form.term);
      const pattern = RegExp([...form.stem].map((letter) => `[${letter}]`).join(`${JOINER}?`), "gu");
      let limit = 200;
      for (const { 0: match, index: offset } of folded.matchAll(pattern)) {
        let end = offset + match.length;
        while (!isUnspaced && SPACED_LETTER.test(folded[end] || "")) end++;
        const start = mapOffset(offset), isCamelCase = /^[a-z\d][A-Z]/.test(text.slice(start - 1, start + 1));
        if ((!isUnspaced && !isCamelCase && SPACED_LETTER.test(folded[offset - 1] || ""))
          || !getMatchWeight(form, form.stem + folded.slice(offset + match.length, end))) continue;
        hits.push([start, mapOffset(end), n]);
        if (!--limit) break;
      }
    }));
    return hits.sort((a, b) => a[0] - b[0]);
  }

  // Return [start, proximity] for the excerpt in which the query terms are closest together.
  function findExcerpt(hits, count) {
    let bestExcerpt = [0, -1];
    hits.forEach(([start], index) => {
      const nearbyHits = hits.slice(index, index + 2 * count).filter((hit) => hit[0] < start + EXCERPT_LENGTH - 50);
      const adjacentHits = nearbyHits.filter(
        (hit, n) => n && hit[2] == nearbyHits[n - 1][2] + 1 && hit[0] - nearbyHits[n - 1][1] < 3);
      const countTerms = (hits) => new Set(hits.map((hit) => hit[2])).size;
      const proximity = (countTerms(nearbyHits) - 1 + countTerms(adjacentHits)) / (2 * count - 2 || 1);
      if (proximity > bestExcerpt[1]) bestExcerpt = [start, proximity];
    });
    return bestExcerpt;
  }

  // Every second part is a hit.
  function splitHits(text, hits, from = 0, to = text.length) {
    const parts = [];
    let offset = from;
    for (const [start, end] of hits) {
      if (start < from || start >= to || end <= offset) continue;
      if (parts.length && start <= offset) parts.push(parts.pop() + text.slice(offset, end));
      else parts.push(text.slice(offset, start), text.slice(start, end));
      offset = end;
    }
    parts.push(text.slice(offset, to).trimEnd() + (to < text.length ? "…" : ""));
    if (from && text[from - 1] != "\n") parts[0] = "…" + parts[0];
    return parts;
  }

  async function createResult({ page, score }, query, terms) {
    const [address, title, kind, summary, body, volume] = await loadPage(page);
    let text = body.normalize(), hits = findHits(text, terms);
    // The summary of an entry is its definition.
    const isNameMatch = summary && score >= NAME_WEIGHTS["^"] / 2;
    if (isNameMatch || !hits.length) hits = findHits(text = summary.normalize() || text, terms);
    const [start, proximity] = findExcerpt(hits, terms.length);
    const findBoundary = (offset) =>
      offset + text.slice(offset, offset + 20).search(/(?<=\s)|$/) - /[\udc00-\udfff]/.test(text[offset + 20]);
    const line = text.lastIndexOf("\n", start) + 1, from = start - line < 60 ? line : findBoundary(start - 45);
    const showsSummary = isNameMatch || (summary && terms.every((term) => findHits(title, [term]).length));
    return {
      address, title, kind, volume,
      url: `${root}${address.split("/").map(encodeURIComponent).join("/")}.html`,
      heading: splitHits(title, findHits(title, terms)),
      excerpt: showsSummary ? splitHits(summary.normalize(), findHits(summary.normalize(), terms))
        : splitHits(text, hits, from, findBoundary(from + EXCERPT_LENGTH)),
      score: (score >= NAME_WEIGHTS["*"] / 2 ? score : score * (1 + 2 * Math.max(proximity, 0)))
        + 1e8 * (title == query) + 1e8 * (title.toLowerCase() == query.toLowerCase()),
    };
  }

  async function findResults(query, limit, isCorrected) {
    const terms = await parseQuery(query), ranked = query ? await rankPages(query, terms) : [];
    const correctedQuery = !ranked.length && terms.length && !isCorrected && await correctQuery(query, terms);
    const corrected = correctedQuery && await findResults(correctedQuery, limit, true);
    if (corrected?.total) return { ...corrected, correctedQuery };
    const hits = await Promise.all(ranked.slice(0, limit).map((result) => createResult(result, query, terms)));
    // Sort by batch, so earlier results keep their order.
    const batches = hits.flatMap((_, index) =>
      index % BATCH_SIZE ? [] : hits.slice(index, index + BATCH_SIZE).sort((a, b) => b.score - a.score));
    return { total: ranked.length, hits: batches };
  }

  return { findResults, listTerms };
};
