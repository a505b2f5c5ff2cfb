//! The tools by which the calling agent contributes: its claims, and its answers as coderec's
//! model.

use coderec_report::{claims, hunt};
use coderec_session::{AgentSession, Error, Job, JobState, NewClaim, NewDowngrade, TriageOptions};
use coderec_source::Redacted;
use coderec_source::prose::count;
use schemars::JsonSchema;
use serde::Deserialize;

/// Who a claim is by, if the agent gives no name.
const DEFAULT_AUTHOR: &str = "an agent";

#[derive(Deserialize, JsonSchema)]
pub struct Submission {
    /// The id that came with the task.
    task: String,
    /// One object that fits the task's schema.
    answer: serde_json::Map<String, serde_json::Value>,
}

/// With neither, the claims are listed.
#[derive(Deserialize, JsonSchema)]
pub struct Claims {
    /// A claim to record.
    add: Option<NewClaim>,
    /// A measurement that disagrees with a claim.
    downgrade: Option<NewDowngrade>,
}

pub fn claims(agent: &AgentSession, arguments: Claims) -> Result<Redacted, String> {
    let session = agent.session();
    let options = TriageOptions {
        root: Some(agent.root().to_owned()),
        cid: None,
    };
    let outcome = match (arguments.add, arguments.downgrade) {
        (Some(_), Some(_)) => return Err("give `add` or `downgrade`, and not both".to_owned()),
        (Some(mut claim), None) => {
            claim.by.get_or_insert_with(|| DEFAULT_AUTHOR.to_owned());
            session.add_claim(&options, &claim)
        }
        (None, Some(mut downgrade)) => {
            downgrade
                .by
                .get_or_insert_with(|| DEFAULT_AUTHOR.to_owned());
            session.downgrade(&options, &downgrade)
        }
        (None, None) => session.claims(&options),
    };
    match outcome {
        Ok(graded) => Ok(claims::listing(&graded)),
        Err(Error::NoCid(_)) => Err(
            "there is no CID to keep claims in; write one with next_task, job cid and finish"
                .to_owned(),
        ),
        Err(error) => Err(error.to_string()),
    }
}

pub fn next_task(agent: &mut AgentSession, job: Job) -> Result<Redacted, String> {
    let tasks = match agent.advance(job).map_err(|error| error.to_string())? {
        JobState::Waiting(tasks) => tasks,
        JobState::Hunted(hunted) => return Ok(hunt::listing(&hunted.file, &hunted.report)),
        JobState::Written(path) => {
            return Ok(Redacted::of(&format!(
                "No task is left. Written: {}",
                path.display()
            )));
        }
    };
    let task = tasks.first().ok_or("no task is waiting; call again")?;
    // The id is a piece of its own, so that no word beside it makes it look like a secret.
    let mut reply = Redacted::of(&format!("Task {}", task.id));
    reply.push_piece(&format!(
        " ({}; {} in this stage). Answer with submit_answer.\n\n",
        task.label,
        count(tasks.len(), "task")
    ));
    reply.push(&Redacted::lines([&task.prompt.system, ""]));
    reply.push_piece(&task.prompt.user);
    Ok(reply)
}

pub fn submit_answer(agent: &AgentSession, submission: Submission) -> Result<Redacted, String> {
    let models = agent.session().models();
    models.submit(submission.task.trim(), &submission.answer.into())?;
    Ok(Redacted::of(
        "Accepted. Call next_task with the same job, until it says what was written.",
    ))
}
