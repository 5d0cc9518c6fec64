"use strict";
// One card at a time, with the answers kept in this browser. Text reaches the page only as text.
const byId = (id) => document.getElementById(id);
const form = JSON.parse(byId("form").textContent);
const storageKey = `clinic-review-${form.key}`;
let work = { rater: "", kind: "", place: 0, answers: {}, others: {} };
let asking = 0;

const card = () => form.cards[work.place];
const answer = () => (work.answers[work.place] ??= {});
const isDone = (each, place) => each.questions.every(({ name }) => work.answers[place]?.[name] !== undefined);

function complain(message) {
  byId("trouble").textContent = message;
  byId("trouble").hidden = !message;
}

function withStorage(action) {
  try {
    action();
  } catch {
    complain("This browser cannot keep your work. Save the file before you close the tab.");
  }
}

const keep = () => withStorage(() => localStorage.setItem(storageKey, JSON.stringify(work)));
const recall = () => withStorage(() => (work = JSON.parse(localStorage.getItem(storageKey)) ?? work));

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function passage({ heading, text, field, reply }, side) {
  const body = field ? element("textarea", "grows") : element("div", reply ? "text reply" : "text", text);
  body.lang = side.code;
  body.dir = reply ? "auto" : side.direction;
  if (field) {
    body.rows = 1;
    body.ariaLabel = heading;
    body.value = answer().corrections?.[field] ?? text;
    body.addEventListener("input", () => {
      const { [field]: _, ...others } = answer().corrections ?? {};
      answer().corrections = body.value === text ? others : { ...others, [field]: body.value };
      fit(body);
      keep();
    });
  }
  return element("div", "", element("p", "kicker", heading), body);
}

function fit(box) {
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight + 2}px`;
}

function choose(place, choice) {
  answer()[card().questions[place].name] = choice.value;
  asking = (place + 1) % card().questions.length;
  keep();
  showQuestions();
}

function showQuestions() {
  byId("questions").replaceChildren(
    ...card().questions.flatMap((question, place) => {
      const buttons = question.choices.map((choice, number) => {
        const button = element("button", "", element("b", "", `${number + 1}`), ` ${choice.text}`);
        button.ariaPressed = answer()[question.name] === choice.value;
        button.addEventListener("click", () => choose(place, choice));
        return button;
      });
      return [
        element("p", place === asking ? "asking next" : "asking", question.text),
        element("div", question.stacked ? "choices stacked" : "choices", ...buttons),
      ];
    }),
  );
  byId("progress").textContent = `${work.place + 1} of ${form.cards.length} · ${form.cards.filter(isDone).length} done`;
}

function show() {
  asking = 0;
  byId("rater").value = work.rater;
  byId("kind").value = work.kind;
  byId("note").value = answer().note ?? "";
  byId("previous").disabled = work.place === 0;
  byId("next").disabled = work.place === form.cards.length - 1;
  byId("about").replaceChildren(card().about, ...(card().source ? [element("span", "note", ` Source: ${card().source}`)] : []));
  byId("card").replaceChildren(
    ...card().sides.map((side) => element("div", "", element("b", "", side.title), ...side.texts.map((text) => passage(text, side)))),
  );
  for (const side of byId("card").children) side.style.gridRow = `span ${side.childElementCount}`;
  document.querySelectorAll(".grows").forEach(fit);
  showQuestions();
}

function move(step) {
  work.place = Math.min(form.cards.length - 1, Math.max(0, work.place + step));
  keep();
  show();
}

function save() {
  if (!work.rater.trim()) {
    complain("Give your name or initials first, so that your answers can be told from other people's.");
    byId("rater").focus();
    return;
  }
  complain("");
  const signed = { format: form.format, rater: work.rater.trim(), by_model: work.kind === "model" };
  const lines = Object.entries(work.answers)
    .filter(([, given]) => Object.keys(given).length)
    .map(([place, given]) => `${JSON.stringify({ ...signed, ...form.cards[place].row, ...given })}\n`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
  link.download = `${form.kind}-${signed.rater.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")}.jsonl`;
  link.click();
}

// A second person at the same browser must not inherit the first one's answers, which would read as agreement.
byId("rater").addEventListener("change", ({ target }) => {
  const { others, ...own } = work;
  const rater = target.value.trim();
  if (own.rater && rater && rater !== own.rater) {
    work = { kind: "", place: 0, answers: {}, ...others[rater], others: { ...others, [own.rater]: own } };
  }
  work.rater = rater || own.rater;
  complain("");
  keep();
  show();
});
for (const name of ["kind", "note"]) {
  byId(name).addEventListener("input", ({ target }) => {
    (name === "note" ? answer() : work)[name] = target.value;
    keep();
  });
}
byId("previous").addEventListener("click", () => move(-1));
byId("next").addEventListener("click", () => move(1));
byId("save").addEventListener("click", save);
document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape" || (event.key === "Enter" && event.target.id === "rater")) event.target.blur();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // By the key's place, since other keyboards put other signs on the digits.
  const choice = card().questions[asking].choices[Number(/^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1]) - 1];
  if (choice) choose(asking, choice);
  else if (event.key === "ArrowLeft") move(-1);
  else if (event.key === "ArrowRight" || (event.key === "Enter" && event.target === document.body)) move(1);
  else if (event.code === "KeyN") byId("note").focus();
  else return;
  event.preventDefault();
});
// Another tab with the same page would otherwise overwrite this one's work.
window.addEventListener("storage", () => (recall(), show()));
recall();
show();
