// Commitments

const cadence = ({ fields }) => (fields.every_days ? `Every ${count(fields.every_days, "day")}` : "Every session");

LOOKS.commitment = {
  meta: (commitment) => [cadence(commitment), commitment.derived.due && badge("due")],
  actions: (commitment) => commitment.status === "active" && [
    verifyButton(commitment, ".primary"),
    action("Retire", () => runNow("write_commitment_checker_retire",
      { id: commitment.id, expected_version: commitment.version }, `Retired ${named(commitment)}.`)),
  ],
  content: ({ record: { fields, status, derived } }) => facts([
    ["Checked", cadence({ fields })], ["Last verified", when(fields.last_verified) || "Never"],
    ["Due", status === "active" && (fields.every_days || !derived.due
      ? when(fields.next_verify) : "In each session, until that session has verified it")],
  ]),
  add: ["Add a commitment", addCommitment],
  nothingYet: () => ["Add one, and agents are reminded whenever it comes due."],
};

function addCommitment() {
  openForm({
    title: "Add a commitment", verb: "Add",
    fields: [
      textArea("text", "What must stay true, or be done again"),
      { name: "days", title: "Days between checks; empty for once in every session", type: "number", min: 1 },
    ],
    submit: ({ text, days }) => run("write_commitment_checker_add", days ? { text, every_days: days } : { text },
      (added) => `Added ${added.id}.`),
  });
}

function verifyButton(commitment, style) {
  const stays = commitment.fields.every_days ? "" : " It has no interval, so it stays due for each session.";
  const verify = () => runNow("mutate_commitment_checker_verify", { id: commitment.id },
    `Verified ${named(commitment)}.${stays}`);
  return action("Mark verified", verify, style, `Mark verified: ${commitment.id}`);
}
