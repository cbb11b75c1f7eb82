// What the page can show. A view takes the state and returns its nodes.

const PAGE_SIZE = 200;
const LINES_PER_SECTION = 100;

function percentage(score) {
  return score.percent === null ? "–" : `${score.percent.toFixed(2)}%`;
}

function bar(score) {
  const statuses = SCORED.filter((status) => score.counts[status]);
  const label = statuses.map((status) => `${score.counts[status]} ${status}`).join(", ");
  const parts = statuses.map((status) =>
    element("span", { class: status, style: `flex: ${score.counts[status]}` }),
  );
  return element("div", { class: "bar", role: "img", "aria-label": label, title: label }, parts);
}

// Fills `container` a page at a time, and returns the button that asks for the next.
function paged(container, items, draw) {
  const button = element("button", { class: "more" });
  const addPage = () => {
    const shown = container.children.length;
    container.append(...items.slice(shown, shown + PAGE_SIZE).map(draw));
    button.textContent = `Show more (${(items.length - container.children.length).toLocaleString("en")} left)`;
    button.hidden = container.children.length >= items.length;
    return container.children[shown];
  };
  button.onclick = () => addPage().querySelector("a, summary")?.focus();
  addPage();
  return button;
}

// A column has a title, the value to sort by, optionally the cell to show, and `wide` if a phone leaves it out.
function sortableTable(columns, rows, sortedBy) {
  if (!rows.length) return element("p", {}, "Nothing matches.");
  const holder = element("div");
  const byName = (a, b) => compare(columns[0].value(a), columns[0].value(b));
  const draw = (by, direction) => {
    const headers = columns.map((column) => {
      const onclick = () => {
        draw(column, column === by ? -direction : column === columns[0] ? 1 : -1);
        holder.querySelector("th[aria-sort] button").focus();
      };
      const order = column !== by ? null : direction > 0 ? "ascending" : "descending";
      const button = column.title ? element("button", { onclick }, column.title) : null;
      return element("th", { class: column.wide, "aria-sort": order }, button);
    });
    const cell = (row, column) => element("td", { class: column.wide }, (column.cell ?? column.value)(row));
    const sorted = [...rows].sort((a, b) => direction * compare(by.value(a), by.value(b)) || byName(a, b));
    const body = element("tbody");
    const more = paged(body, sorted, (row) =>
      element(
        "tr",
        {},
        columns.map((column) => cell(row, column)),
      ),
    );
    holder.replaceChildren(
      element("table", {}, element("thead", {}, element("tr", {}, headers)), body),
      more,
    );
  };
  draw(
    columns.find((column) => column.title === sortedBy),
    -1,
  );
  return holder;
}

function scoreTable(state, title, key, nameCell) {
  const rows = [...groupBy(matching(state), key)].map(([name, group]) => ({
    name,
    first: group[0],
    ...scoreOf(group),
  }));
  const columns = [
    { title, value: (row) => row.name, cell: (row) => nameCell(row.first) },
    { title: "Score", value: (row) => row.percent ?? -1, cell: percentage },
    { cell: bar, wide: "wide" },
    { title: "Undetected", value: (row) => row.undetected },
    { title: "Live", value: (row) => row.counts.live, wide: "wide" },
    { title: "No coverage", value: (row) => row.counts["no-coverage"], wide: "wide" },
    { title: "Total", value: (row) => row.total, wide: "wide" },
  ];
  return sortableTable(columns, rows, "Undetected");
}

function link(changes, text) {
  return element("a", { href: address(changes) }, text);
}

// The mutants that pass the filters, and a line that says how many do not.
function selection(state) {
  const found = matching(state);
  const wanted = state.status.split(",");
  const shown = found.filter((mutant) => wanted.includes(mutant.status) || mutant.id === state.mutant);
  const hidden = found.length - shown.length;
  const offer = link(
    { ...state, status: STATUSES.join(",") },
    `Also show ${hidden.toLocaleString("en")} with other verdicts`,
  );
  const status = element(
    "p",
    { class: "faint", role: "status" },
    `${counted(shown.length, "mutant")} shown. `,
    hidden ? offer : null,
  );
  return { shown, status };
}

function sourceView(state) {
  const inFile = mutants.filter((mutant) => mutant.path === state.file);
  if (!inFile.length) return [element("p", {}, "This report has no such file.")];
  const { shown, status } = selection(state);
  const lines = highlightedLines(...data.files[inFile[0].file]);
  const lineOf = (mutant) => ({ mutant, line: Math.min(Math.max(mutant.line, 1), lines.length) });
  const [all, cards] = [inFile, shown].map((group) => groupBy(group.map(lineOf), "line"));
  const source = element("div", { class: "source" });
  lines.forEach((nodes, index) => {
    if (index % LINES_PER_SECTION === 0) source.append(element("section"));
    const here = (all.get(index + 1) ?? []).map(({ mutant }) => mutant.status);
    const worst = STATUSES.find((verdict) => here.includes(verdict)) ?? "";
    source.lastChild.append(
      element("div", { class: `line ${worst}`, "data-number": index + 1 }, element("code", {}, nodes)),
      ...(cards.get(index + 1) ?? []).map(({ mutant }) => mutantCard(mutant, true)),
    );
  });
  const score = scoreOf(inFile);
  const standing = element(
    "span",
    { class: "faint" },
    ` · ${percentage(score)}, ${score.detected} of ${score.total} detected`,
  );
  if (shown.length)
    status.prepend(
      element("a", { href: "#", onclick: (event) => (event.preventDefault(), step(1)) }, "Go to the first"),
      " of ",
    );
  return [element("h2", {}, state.file, standing), status, source];
}

function testsView(state) {
  const spare = data.kills.filter((test) => !test.needed).length;
  const columns = [
    { title: "Test", value: (test) => test.test },
    { title: "Reaches", value: (test) => test.covered, wide: "wide" },
    { title: "Kills", value: (test) => test.killed },
    { title: "Kills alone", value: (test) => test.killed_alone, wide: "wide" },
    { title: "Nothing new", value: (test) => (test.needed ? "no" : "yes") },
  ];
  return [
    element(
      "p",
      {},
      `Tests that kill nothing new: ${spare} of ${data.kills.length}. Without all of them, the others still kill the same mutants.`,
    ),
    sortableTable(
      columns,
      data.kills.filter((test) => matchesSearch(test.test.toLowerCase(), state)),
      "Nothing new",
    ),
  ];
}

const VIEWS = {
  classes: (state) => [
    state.package ? element("p", {}, `In ${state.package}. `, link({}, "Show all packages")) : null,
    scoreTable(state, "Class", "topClass", (mutant) => [
      link({ view: "source", file: mutant.path }, mutant.simpleName),
      element("small", {}, mutant.package),
    ]),
  ],
  packages: (state) => [
    scoreTable(state, "Package", "package", (mutant) => link({ package: mutant.package }, mutant.package)),
  ],
  operators: (state) => [
    scoreTable(state, "Operator", "operator", ({ operator }) =>
      link({ view: "mutants", operator }, operator),
    ),
  ],
  mutants: (state) => {
    const { shown, status } = selection(state);
    const list = element("div");
    return [status, list, paged(list, shown, (mutant) => mutantCard(mutant, false))];
  },
  ...(data.kills && { tests: testsView }),
  source: sourceView,
};
