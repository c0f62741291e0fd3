// Building and updating the document. Strings only ever become text nodes, never markup.

// `el("td.number", {title}, child, …)`. The attributes are optional, and may include CSS variables.
// False attributes and children are skipped.
function el(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  const isGiven = (value) => value || value === 0;
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (!isGiven(value)) continue;
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (isGiven(child)) node.append(child);
  }
  return node;
}

// Makes `old` look like `fresh`. Nodes that stay keep their focus, their caret and a click in
// progress, all of which replacing them would lose.
function patch(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    // The page's policy refuses a style that is set as an attribute.
    if (name === "style") old.style.cssText = fresh.style.cssText;
    else if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const { value } = fresh;
  patchChildren(old, [...fresh.childNodes]);
  if (old.matches("input, select") && old.value !== value) old.value = value;
}

function patchChildren(parent, children) {
  const old = [...parent.childNodes];
  children.forEach((child, n) => (old[n] ? patch(old[n], child) : parent.append(child)));
  old.slice(children.length).forEach((node) => node.remove());
}

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const link = (href, ...children) => el("a", { href }, ...children);
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const bar = (share, colour) => el("span.bar", { "--share": share, "--fill": colour });

function card(title, hint, ...children) {
  return el("section.card", el("h2", title), hint && el("p.hint", hint), ...children);
}
