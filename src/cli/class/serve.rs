//! `podlab class serve`

use super::{App, Exit, end};
use crate::class::{Withheld, listening};
use crate::cli::completions;
use crate::error::{ErrorKind, Result};
use crate::quantity::Quantity;
use crate::text::counted;
use crate::tutor::server::{ChosenClass, ClassOptions, OpenClass};
use crate::ui::{self, Line, Tone};
use crate::web::{self, workspace::libraries};

const OWN_CERTIFICATE: &str = "A browser warns that the connection is not private, since podlab has signed its own \
    certificate. Learners choose Advanced and go on, which a managed laptop or an iPad may not allow. For no warning, \
    give --cert and --key with a certificate for the name in --advertise.";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The labs to teach, in order. By default: every lab, the CKA tasks included
    #[arg(id = "lab", value_name = "LAB", add = completions::labs())]
    named: Vec<String>,
    /// Teach every lab of this track
    #[arg(long, value_name = "TRACK", conflicts_with = "lab", add = completions::tracks())]
    track: Option<String>,
    /// Run everyone's labs on this machine's cluster, or on --context, and grade them here
    #[arg(long)]
    shared: bool,
    /// Begin with every lab locked, to open them from the dashboard
    #[arg(long)]
    locked: bool,
    /// The help that learners get only once you release it [default: solutions]
    #[arg(long, value_name = "WHAT")]
    withhold: Option<Withheld>,
    /// The most CPU that a learner's pods may use together, and that one may ask for [default: 2]
    #[arg(long, value_name = "CPU", requires = "shared")]
    max_cpu: Option<Quantity>,
    /// The most memory that a learner's pods may use together, and that one may ask for [default: 1Gi]
    #[arg(long, value_name = "SIZE", requires = "shared")]
    max_memory: Option<Quantity>,
    /// The image of the shells of learners with only a browser. It needs bash and kubectl [default: podlab's own]
    #[arg(long, value_name = "IMAGE", requires = "shared", value_parser = image_name)]
    shell_image: Option<String>,
    /// Begin even if the cluster does not enforce NetworkPolicies, so that learners can connect to each other's pods
    #[arg(long, requires = "shared")]
    allow_open_network: bool,
    #[command(flatten)]
    listening: listening::Options,
}

fn image_name(text: &str) -> Result<String, oci_client::ParseError> {
    text.parse::<oci_client::Reference>().map(|_| text.to_owned())
}

fn announce(OpenClass { room, invitation, listening: opened, .. }: &OpenClass, is_new: bool) {
    let state = room.state();
    let class = &state.class;
    let labs = counted(class.labs.len(), "lab");
    let place = class
        .shared
        .as_ref()
        .map_or("the learners' own laptops".to_owned(), |it| format!("one shared cluster ({})", it.target));
    let heading = match is_new {
        true => format!("A new class of {labs}, on {place}."),
        false => format!(
            "Going on with the class of {labs} and {}, on {place}.",
            counted(state.present().count(), "learner")
        ),
    };
    let mut lines = vec![
        Line::new(Tone::Strong, heading),
        Line::plain("Learners join with:  ").and(Tone::Code, &invitation.join_command),
        Line::plain("Your dashboard, which is private:  ").and(Tone::Code, &opened.dashboard),
    ];
    if let Some(link) = &invitation.join_link {
        lines.push(Line::plain("With only a browser, learners open:  ").and(Tone::Code, &link.url));
        lines.extend(link.blocks.lines().map(Line::plain));
        if opened.identity.is_some() && class.listening.certificate.is_none() {
            lines.extend(Line::plain(OWN_CERTIFICATE).wrap(ui::width(), 0));
        }
    }
    ui::print(lines);
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let options = ClassOptions {
        labs: &args.named,
        track: args.track.as_deref(),
        is_shared: args.shared,
        is_locked: args.locked,
        withheld: args.withhold,
        most_cpu: args.max_cpu,
        most_memory: args.max_memory,
        shell_image: args.shell_image.as_deref(),
        allows_open_network: args.allow_open_network,
        listening: &args.listening,
    };
    let mut chosen = app.until_interrupted(ChosenClass::choose(app, &options)).await?;
    let libraries = libraries::get(&app.home.settings.paths, &app.progress);
    let class = match app.until_interrupted(chosen.open(&options, libraries)).await {
        Ok(class) => class,
        Err(error) if app.until_interrupted(chosen.abandon_if_new()).await.is_ok() => return Err(error),
        Err(error) => return Err(error.hint("`podlab class end` removes what is left on the cluster")),
    };
    announce(&class, chosen.is_new);
    if class.listening.code.address.is_loopback() {
        app.progress.note("Only this machine can join. For a room, add --listen 0.0.0.0.");
    }
    app.progress.note("Ctrl-C pauses the class, and `podlab class end` ends it.");
    let _server = web::class::serve(&class)?;
    let teaching = chosen.teach(&class.room, class.shared_class.map(|(_, tutors)| tutors));
    app.until_interrupted(teaching).await.map_err(|error| match error.kind {
        ErrorKind::Interrupted if !class.room.state().class.has_ended => {
            error.hint("nothing is lost: `podlab class serve` takes the class up again")
        }
        _ => error.hint("`podlab class end` removes what is left"),
    })?;
    end::say_ended(&class.room.state().unconfirmed(None));
    Ok(Exit::Pass)
}
