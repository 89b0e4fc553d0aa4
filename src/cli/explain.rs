//! `forge-parity explain`

use forge_case::case::{self, Case, ColorDomain};
use forge_case::convention::{self, Named};
use forge_case::error::{Error, Result, Status};
use forge_case::text::word;
use forge_judge::capture::{Format, Store};
use forge_judge::judge::{self, Chain, Channels, Pixel};
use forge_oracle::Estimate;
use forge_oracle::scene::Antialias;

use super::Console;
use super::explanation::{Accepted, Account, Stage};
use super::flags::ConventionFlag;

#[derive(clap::Args)]
pub struct Arguments {
    /// A case id or a case file
    #[arg(long, value_name = "SEL")]
    case: String,
    /// Counted from 0,0 at the top left
    #[arg(long, value_name = "X,Y", value_parser = parse_pixel, allow_hyphen_values = true)]
    pixel: Pixel,
    /// The frame of a sequence, counted from 0
    #[arg(long, value_name = "N", default_value = "0")]
    frame: usize,
    /// The storage that the accepted range allows for
    #[arg(long, default_value = "f16", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    convention: ConventionFlag,
}

fn parse_pixel(text: &str) -> Result<Pixel, &'static str> {
    let parse = |(x, y): (&str, &str)| Some(Pixel { x: x.trim().parse().ok()?, y: y.trim().parse().ok()? });
    text.split_once(',').and_then(parse).ok_or("expected two whole numbers from 0, such as 32,20")
}

pub fn execute(arguments: Arguments, console: Console) -> Result<Status> {
    let selected = case::select(std::slice::from_ref(&arguments.case), Default::default())?;
    let case = &selected[0].case;
    if selected.len() > 1 {
        let detail = format!("{:?} selects {} cases, and explain takes one", arguments.case, selected.len());
        return Err(Error::input(
            "selection-ambiguous",
            detail,
            "one case",
            format!("name one, such as {}", case.case_id),
        ));
    }
    let timeline = case.timeline();
    let frames = timeline.as_ref().map_or(1, |timeline| timeline.moments.len());
    if arguments.frame >= frames {
        let allowed = format!("0 to {}", frames - 1);
        let detail = format!("--frame is {}, but must be from {allowed}", arguments.frame);
        return Err(Error::input("frame-out-of-range", detail, allowed, "frames are counted from 0"));
    }
    let case = timeline.as_ref().map_or(case, |timeline| &timeline.shots[timeline.moments[arguments.frame].shot]);
    let (Pixel { x, y }, width, height) = (arguments.pixel, case.scene.width, case.scene.height);
    if x >= width || y >= height {
        let allowed = format!("0,0 to {},{}", width - 1, height - 1);
        let detail = format!("--pixel is {x},{y}, but must be from {allowed}");
        return Err(Error::input("pixel-out-of-range", detail, allowed, "pixels are counted from 0 at the top left"));
    }
    if case.scene.camera.has_effects() {
        let ray = if case.scene.camera.antialias == Antialias::Msaa {
            "the central ray, where MSAA averages four samples"
        } else {
            "the stage scene"
        };
        console.remark(&format!("this is {ray}. Later stages are judged on captured images, which report.html shows"));
    }
    let account = account(case, arguments.convention.get_or(convention::AUTHORITY)?, arguments.pixel, arguments.format);
    console.show(&account, || account.to_text(&word(&arguments.format)))?;
    Ok(Status::Pass)
}

fn account(case: &Case, Named { name, choices: convention, .. }: Named, pixel: Pixel, format: Format) -> Account {
    let oracle = judge::oracle(case, convention);
    let terms = oracle.explain(pixel.x, pixel.y);
    let mut central = None;
    oracle.scan(pixel.y, pixel.x..pixel.x + 1, |_, candidates| central = Some(candidates[0]));
    let mut central = central.expect("every pixel has a candidate");
    let [red, green, blue, alpha] = terms.radiance;
    central.radiance = Estimate::new([red, green, blue], [red, green, blue], [red, green, blue]);
    central.alpha = [alpha; 3];
    let exact = |&domain: &ColorDomain| {
        let chain = Chain { oracle: &oracle, domain, stores: &[], channels: Channels::Rgba };
        Stage { domain, value: chain.carry(&central).value }
    };
    let stages = Vec::from_iter(case.color_domain.chain().iter().map(exact));
    let expected = stages[stages.len() - 1].value;

    let stores = Store::throughout(case.color_domain, format);
    let (chain, mut accepted) =
        (Chain { oracle: &oracle, domain: case.color_domain, stores: &stores, channels: Channels::Rgba }, Vec::new());
    oracle.scan(pixel.y, pixel.x..pixel.x + 1, |_, candidates| {
        accepted.extend(candidates.iter().map(|candidate| {
            let interval = chain.carry(candidate);
            Accepted { object: candidate.object, low: interval.low, high: interval.high }
        }));
    });
    let (case_id, color_domain) = (case.case_id.clone(), case.color_domain);
    Account { case_id, pixel, convention: name, color_domain, expected, stages, accepted, terms }
}
