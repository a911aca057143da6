//! One scenario, and the lab that it becomes.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::index::{Asset, INDEX, Index, Page};
use super::{assets, concerns, text};
use crate::catalog::Library;
use crate::error::{Doing, Error, Result};
use crate::lab::{CONTROL_PLANE_NODE, Facts, LabFile, LacksImage, Manifests, SourceFile, WORKER_NODE, literal};
use crate::text::{joined, printable};

const ON_NODE: &str = "/opt/scenario";
const MOST_STEPS: usize = 200;
const MINUTES_A_STEP: usize = 5;
const WHERE_TO_WORK: &str = "Work on the node: `ssh controlplane` in podlab's shell, or `podlab node controlplane`.";

#[derive(Default)]
pub struct Converted {
    pub lab: String,
    /// The lab's other files, by their paths in its own folder of `manifests/`.
    pub files: BTreeMap<String, String>,
    pub concerns: Vec<String>,
}

struct Conversion<'a> {
    source: &'a Library,
    folder: &'a Path,
    lacks: LacksImage<'a>,
    made: Converted,
}

/// Reads the scenario in `folder`, and makes the lab `id` of it.
pub fn convert(source: &Library, folder: &Path, id: &str, lacks: LacksImage) -> Result<Converted> {
    let file = source.read(&folder.join(INDEX).to_string_lossy())?;
    let index: Index =
        serde_json::from_str(&file.text).map_err(|error| Error::input(format!("{}: {error}", file.path)))?;
    if index.details.steps.len() > MOST_STEPS {
        return Err(Error::input(format!("{}: a scenario may have {MOST_STEPS} steps at most", file.path)));
    }
    let mut conversion = Conversion { source, folder, lacks, made: Converted::default() };
    let document = conversion.document(id, &index)?;
    let mut made = conversion.made;
    let notes = made.concerns.iter().map(|concern| format!("# - {}\n", printable(concern).replace('\n', " ")));
    let heading = if made.concerns.is_empty() { "" } else { " What may not work:" };
    let yaml = serde_saphyr::to_string(&document).doing("write the lab")?;
    made.lab = format!("# Made by `podlab import killercoda`.{heading}\n{}{yaml}", joined(notes, ""));
    // A lab that cannot be read would keep every other in its folder from being listed.
    let file = LabFile::parse(SourceFile::new(format!("{id}.yaml"), &made.lab))?;
    file.render(0, &Facts::example(&file.header.needs), &made)?;
    Ok(made)
}

impl Manifests for Converted {
    fn manifest(&self, name: &str) -> Result<SourceFile> {
        let text = name.split_once('/').and_then(|(_, name)| self.files.get(name));
        Ok(SourceFile::new(name, text.ok_or_else(|| Error::input(format!("there is no {name}")))?))
    }

    fn within(&self, _: &str) -> Result<Option<Vec<String>>> {
        Ok(Some(self.files.keys().cloned().collect()))
    }
}

impl Conversion<'_> {
    fn file(&self, name: &str) -> Result<String> {
        Ok(self.source.read(&self.folder.join(name).to_string_lossy())?.text)
    }

    fn note(&mut self, concerns: impl IntoIterator<Item = String>) {
        for concern in concerns {
            if !self.made.concerns.contains(&concern) {
                self.made.concerns.push(concern);
            }
        }
    }

    fn note_concerns_in(&mut self, code: &str) {
        self.note([concerns::in_code(code), concerns::images(code, self.lacks)].concat());
    }

    /// Returns the text as a template that renders to itself.
    fn markdown(&mut self, source: &str) -> String {
        let text = text::convert(source);
        self.note_concerns_in(&text.code);
        self.note(text.has_pictures.then(|| "its pictures are left out".to_owned()));
        self.note(source.contains("{{TRAFFIC_").then(|| "its links to a node's ports lead nowhere".to_owned()));
        literal(&text.markdown)
    }

    /// The page's text, and its folded parts.
    fn text_of(&mut self, page: &Page) -> Result<(String, Vec<String>)> {
        let source = page.text.as_ref().map(|name| self.file(name)).transpose()?.unwrap_or_default();
        let (open, folded) = text::unfold(&source.replace('\r', "\n"));
        let title = page.title.as_ref().filter(|_| !open.trim_start().starts_with('#'));
        let open = title.map(|title| format!("**{}**\n\n", title.trim())).unwrap_or_default() + &open;
        Ok((self.markdown(&open), folded.iter().map(|part| self.markdown(part)).collect()))
    }

    fn unfolded(&mut self, page: &Page) -> Result<Vec<String>> {
        self.text_of(page).map(|(open, folded)| [vec![open], folded].concat())
    }

    /// Keeps the script that `file` names, if it names one, and says whether it did.
    fn keep_script(&mut self, name: String, file: Option<&String>) -> Result<bool> {
        let Some(file) = file.filter(|file| !file.is_empty()) else { return Ok(false) };
        let script = self.file(file)?;
        self.note_concerns_in(&script);
        self.made.files.insert(format!("scripts/{name}"), script);
        Ok(true)
    }

    /// The command that runs the page's scripts, if it has any.
    fn command_to_begin(&mut self, name: &str, page: &Page) -> Result<Option<String>> {
        let has_scripts = self.keep_script(format!("{name}-background"), page.background.as_ref())?
            | self.keep_script(format!("{name}-foreground"), page.foreground.as_ref())?;
        Ok(has_scripts.then(|| format!("ssh {CONTROL_PLANE_NODE} bash {ON_NODE}/begin.sh {name}")))
    }

    fn step(&mut self, number: usize, page: &Page, preface: Vec<String>) -> Result<Value> {
        let (text, hints) = self.text_of(page)?;
        let check = if self.keep_script(format!("{number}-verify"), page.verify.as_ref())? {
            let run = format!("cd /root; {ON_NODE}/scripts/{number}-verify");
            json!({"says": "The scenario's own check passes", "script": {"node": CONTROL_PLANE_NODE, "run": run}})
        } else {
            json!({"ask": "Nothing checks this step. Have you done it?", "choices": ["Done", "Not yet"], "answer": "Done"})
        };
        let text = paragraphs([preface, vec![text]].concat());
        let mut step = json!({"id": format!("step-{number}"), "unverified": true, "text": text, "checks": [check]});
        if let Some(command) = self.command_to_begin(&number.to_string(), page)? {
            step["before"] = command.into();
        }
        if !hints.is_empty() {
            step["hints"] = json!(hints);
        }
        Ok(step)
    }

    /// The command that brings the scenario's files to `node`, and puts its assets in their places.
    fn upload(&mut self, node: &str, assets: Option<&Vec<Asset>>) -> Result<String> {
        let names = self.source.files_in(&self.folder.join("assets").to_string_lossy())?.unwrap_or_default();
        let mut script = "[ ! -d scripts ] || chmod +x scripts/*\n".to_owned();
        for asset in assets.into_iter().flatten() {
            let matching = assets::matching(asset, &names);
            self.note(matching.is_empty().then(|| format!("no asset matches `{}`", asset.file)));
            for name in matching {
                match self.file(&format!("assets/{name}")) {
                    Ok(text) => {
                        let is_script = text.starts_with("#!") || name.ends_with(".sh");
                        if is_script {
                            self.note_concerns_in(&text)
                        } else {
                            self.note(concerns::images(&text, self.lacks))
                        }
                        self.made.files.insert(format!("assets/{name}"), text);
                        script += &assets::install_commands(asset, name);
                    }
                    Err(error) => self.note([format!("an asset is left out: {}", error.cause)]),
                }
            }
        }
        self.made.files.insert(format!("{node}.sh"), script);
        let unpack = format!("mkdir -p {ON_NODE} && cd {ON_NODE} && tar -xof - && bash -e {node}.sh");
        Ok(format!("tar -C {{{{ podlab.folder }}}}/scenario -cf - . | ssh {node} '{unpack}'"))
    }

    /// The lab's file. Its commands run on the host, so they are podlab's own and hold no text of the scenario's.
    fn document(&mut self, id: &str, Index { title, details, backend }: &Index) -> Result<Value> {
        let unlike = format!("it was written for `{}`, and gets a kubeadm machine", backend.imageid);
        self.note((!backend.imageid.contains("kubeadm")).then_some(unlike));
        self.made.files.insert("begin.sh".to_owned(), include_str!("begin.sh").to_owned());

        let hosts = &[(CONTROL_PLANE_NODE, "host01"), (WORKER_NODE, "host02")][..1 + usize::from(backend.has_worker())];
        let mut setup = hosts
            .iter()
            .map(|(node, host)| self.upload(node, details.assets.get(*host)))
            .collect::<Result<Vec<_>>>()?;
        let others = details.assets.keys().filter(|name| hosts.iter().all(|(_, host)| host != name));
        self.note(others.map(|host| format!("the assets of `{host}` are left out, since there is no such machine")));
        setup.extend(self.command_to_begin("intro", &details.intro)?);

        let mut preface = [self.unfolded(&details.intro)?, vec![WHERE_TO_WORK.to_owned()]].concat();
        let only = [Page::default()];
        let pages = (1..).zip(if details.steps.is_empty() { &only[..] } else { &details.steps });
        let steps = pages.map(|(number, page)| self.step(number, page, std::mem::take(&mut preface)));
        let steps = steps.collect::<Result<Vec<_>>>()?;
        let has_last_scripts = details.finish.background.is_some() || details.finish.foreground.is_some();
        self.note(has_last_scripts.then(|| "the scripts of its last page are left out".to_owned()));
        Ok(json!({
            "format": 1,
            "title": printable(title.trim()).replace('\n', " "),
            "domain": "imported",
            "minutes": steps.len() * MINUTES_A_STEP,
            "needs": &["control-plane", "worker"][..hosts.len()],
            "copy": [{"from": id, "to": "scenario"}],
            "setup": Vec::from_iter(setup.iter().map(|command| json!({"run": command}))),
            "steps": steps,
            "debrief": paragraphs(self.unfolded(&details.finish)?),
        }))
    }
}

fn paragraphs(parts: Vec<String>) -> String {
    joined(parts.iter().filter(|part| !part.is_empty()), "\n\n") + "\n"
}
