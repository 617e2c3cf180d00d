// Opens the lesson that a link names.
(dimlens.openers ??= []).push(async ({ searchParams }) => {
  const [lesson, step] = [searchParams.get("lesson"), Number.parseInt(searchParams.get("step")) || 1];
  if (!lesson) return null;
  searchParams.delete("lesson");
  searchParams.delete("step");
  const { edits, message } = await (await dimlens.post("action/open_lesson", { arguments: { lesson, step: step - 1 } })).json();
  if (message) dimlens.toast(message);
  return edits ?? { "screen.tab": "learn" };
});
