// Building elements, and colouring source. Text only ever becomes text nodes, never markup.

function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child != null) node.append(child);
  return node;
}

const anyOf = (words) => new RegExp(`\\b(?:${words.replaceAll(" ", "|")})\\b`);
const JAVA = {
  comment: /\/\/.*|\/\*[^]*?\*\//,
  string: /"""(?:\\[^]|[^\\])*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'/,
  annotation: /@[\w.]+/,
  number: /\b\d[\w.]*/,
  keyword: anyOf(
    "abstract assert boolean break byte case catch char class continue default do double else enum extends false " +
      "final finally float for if implements import instanceof int interface long native new null package permits " +
      "private protected public record return sealed short static strictfp super switch synchronized this throw " +
      "throws transient true try var void volatile while yield",
  ),
};
const PYTHON = {
  ...JAVA,
  comment: /#.*/,
  string: /"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'/,
  keyword: anyOf(
    "False None True and as assert async await break class continue def del elif else except finally for from " +
      "global if import in is lambda nonlocal not or pass raise return try while with yield",
  ),
};

// The nodes of each line. Done here, for the one file in view, so that writing the report costs a run nothing.
function highlightedLines(path, source) {
  const tokens = path.endsWith(".py") ? PYTHON : JAVA;
  const groups = Object.values(tokens).map((pattern) => `(${pattern.source})`);
  const text = source.replace(/\r\n?/g, "\n").replace(/\n$/, "");
  const kinds = Object.keys(tokens);
  const lines = [[]];
  const add = (piece, kind) =>
    piece.split("\n").forEach((part, index) => {
      if (index) lines.push([]);
      if (part) lines.at(-1).push(kind ? element("span", { class: kind }, part) : part);
    });
  let done = 0;
  for (const match of text.matchAll(new RegExp(groups.join("|"), "g"))) {
    add(text.slice(done, match.index));
    add(match[0], kinds[match.slice(1).findIndex(Boolean)]);
    done = match.index + match[0].length;
  }
  add(text.slice(done));
  return lines;
}
