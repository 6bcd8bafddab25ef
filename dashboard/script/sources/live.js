// The live source. It and an export answer `ask(name, question)` alike; only this one can change anything.

const PAGE = 50;
const CHART_DAYS = 30;
const bearer = (secret) => ({ Authorization: `Bearer ${secret}` });

function liveSource(token) {
  async function ask(name, question = {}) {
    const body = JSON.stringify({ project: route.project, ...question });
    const response = await fetch(`api/${name}`, { method: "POST", headers: bearer(token), body }).catch(() => {
      throw new Error("The dashboard's server is not answering. Start it again with “toolcrib dashboard”.");
    });
    if (!response.ok) throw Object.assign(new Error(await response.text()), { locked: response.status === 401 });
    const answer = await response.json();
    if (answer.error) throw Object.assign(new Error(answer.message), { isStale: "current_version" in answer });
    for (const notice of answer.rolled_back ?? []) toast(notice, "warn");  // the server says it only once
    return answer;
  }
  return { live: true, ask };
}
