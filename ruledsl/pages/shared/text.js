// The utterances that both pages hold: searching them, and showing them with their marks.

const report = JSON.parse(document.getElementById("contents").textContent);
const rowNumbers = [...report.texts.keys()];
const dialogueOf = new Int32Array(report.texts.length);
report.starts.forEach((start, n) => dialogueOf.fill(n, start, report.starts[n + 1]));

const folded = (text) => text.normalize("NFKC").toLowerCase();
const soughtText = () => folded(state().find ?? "").trim();

let foldedTexts;

// Whether a row holds what is in the search box.
function searchTest() {
  const sought = soughtText();
  if (!sought) return () => true;
  foldedTexts ??= report.texts.map(folded);
  return (row) => foldedTexts[row].includes(sought);
}

// For the rows of the dialogues that pass each test somewhere, and hold what is in the search box
// in their name or in an utterance.
function dialogueTest(...rowTests) {
  const [sought, holds] = [soughtText(), searchTest()];
  const named = report.dialogues.map((name) => folded(name).includes(sought));
  const kept = [...rowTests, (row) => named[dialogueOf[row]] || holds(row)].map(
    (test) => new Set(rowNumbers.filter(test).map((row) => dialogueOf[row])),
  );
  return (row) => kept.every((dialogues) => dialogues.has(dialogueOf[row]));
}

const graphemes = new Intl.Segmenter();

// Where the search box's text is in `text`, as [start, end] in code points.
function searchHits(text) {
  const sought = soughtText();
  if (!sought || !folded(text).includes(sought)) return [];
  // Folding changes lengths (ｶﾞ, ㈱), so each folded unit recalls what it came from.
  const sources = [];
  let [whole, offset] = ["", 0];
  for (const { segment } of graphemes.segment(text)) {
    const extent = [offset, (offset += Array.from(segment).length)];
    whole += folded(segment);
    while (sources.length < whole.length) sources.push(extent);
  }
  const hits = [];
  for (let at = 0; (at = whole.indexOf(sought, at)) >= 0; at += sought.length) {
    hits.push([sources[at][0], sources[at + sought.length - 1][1]]);
  }
  return hits;
}

// The text with the search's hits, and with `marks`: each is [start, end, title, kind]. Offsets
// count code points, while a string's indexes count UTF-16 units.
function marked(text, marks = [], tag = "mark") {
  const [characters, hits] = [Array.from(text), searchHits(text)];
  const plain = (start, end) => characters.slice(start, end).join("");
  const hit = (start, end) => el("mark.found", plain(start, end));
  const searched = (start, end) => divided(start, end, hits, plain, hit);
  const mark = (start, end, title, kind = "") =>
    el(`${tag}.${kind}`, { title }, searched(start, end));
  const inOrder = marks.toSorted((a, b) => a[0] - b[0] || b[1] - a[1]);
  return divided(0, characters.length, inOrder, searched, mark);
}

// Draws the range by `inside` where one of the sorted `stretches` covers it, else by `outside`.
function divided(from, to, stretches, outside, inside) {
  const pieces = [];
  for (const [first, last, ...rest] of stretches) {
    const [start, end] = [Math.max(first, from), Math.min(last, to)];
    if (start >= end) continue;
    pieces.push(outside(from, start), inside(start, end, ...rest));
    from = end;
  }
  return [pieces, outside(from, to)];
}

const stretchOf = (row, start, end) => Array.from(report.texts[row]).slice(start, end).join("");

function utterance(row, marks, kind = "subject") {
  const speaker = report.speakers[row];
  return el(
    `div.said.${kind}`,
    speaker && el("bdi.speaker", speaker),
    el("bdi.text", marked(report.texts[row], marks)),
  );
}
