//! Acting on a timeline, and moving between the branches that this makes.

use super::Timeline;
use super::cue::{Cue, endless};
use crate::engine::{Action, Command, CommandProgress, Halt, Trace};
use crate::model::Ticks;
use crate::model::words::Mistake;

/// A command that goes on for longer is not refused beforehand. It halts on the way if it must, as a script does.
const MOST_TRIAL_BEATS: usize = 2_000;

#[derive(Clone, Debug)]
pub struct Branch {
    pub plan: Vec<Cue>,
    /// How many beats into it the user was when last there.
    position: usize,
    /// How far it had been explored by then.
    explored: usize,
    /// The time and the command with which it parted from another. The first branch has none.
    pub fork: Option<(Ticks, Command)>,
}

impl Branch {
    pub(super) fn new(plan: Vec<Cue>, fork: Option<(Ticks, Command)>) -> Branch {
        Branch { plan, position: 0, explored: 0, fork }
    }
}

/// All that is needed to replay a timeline. It is quick to take, however long the run.
pub struct Route {
    branches: Vec<Branch>,
    current: usize,
}

impl Timeline {
    pub fn branches(&self) -> &[Branch] {
        &self.branches
    }

    pub fn current_branch(&self) -> usize {
        self.current
    }

    /// Where the user is on that branch, or was when last there.
    pub fn position_on(&self, branch: usize) -> usize {
        if branch == self.current { self.position() } else { self.branches[branch].position }
    }

    /// Carries out a command here.
    pub fn act(&mut self, command: Command) -> Result<(), Mistake> {
        let cue = self.plan_action(command)?;
        while self.is_at_cue(cue) && self.forward() {}
        Ok(())
    }

    pub fn is_at_cue(&self, cue: usize) -> bool {
        self.cursor.cue == cue
    }

    /// Makes a command the next cue, and returns its place in the plan.
    /// If that would overwrite a future or a script, it starts a branch.
    pub fn plan_action(&mut self, command: Command) -> Result<usize, Mistake> {
        self.engine().check_failure().map_err(Halt::into_mistake)?;
        self.try_out(&command)?;
        let mut plan = self.plan_so_far();
        let is_script = self.current == 0 && self.plan().iter().any(|cue| cue.scene().is_some());
        let cue = plan.len();
        plan.push(Cue::Given(command.clone()));
        if is_script || self.position() < self.ever_explored() {
            self.fork(plan, Some(command));
        } else {
            self.branches[self.current].plan = plan;
        }
        self.replan_from_here(cue);
        Ok(cue)
    }

    /// Carries out the start of the command on a copy, which counts against the pool while it lasts.
    fn try_out(&self, command: &Command) -> Result<(), Mistake> {
        let (mut trial, mut share) = (self.engine().clone(), self.share.clone());
        let mut progress = CommandProgress::default();
        trial.trace = Trace::default();
        for _ in 0..MOST_TRIAL_BEATS {
            if let Some(share) = &mut share {
                share.resize(trial.bytes(trial.in_flight_count()));
                share.check()?;
            }
            match trial.beat(command, &mut progress) {
                Ok(()) if progress != CommandProgress::Done => {}
                Ok(()) | Err(Halt::Failed(_)) => break,
                Err(Halt::Refused(why) | Halt::Limit(why)) => return Err(why),
            }
        }
        Ok(())
    }

    /// Starts a branch there that will carry out these commands, which must be possible. The old one keeps its place.
    pub fn branch_off(&mut self, position: usize, commands: Vec<Command>) {
        let (trunk, resume) = (self.current, self.position());
        self.seek(position);
        let (mut plan, first) = (self.plan_so_far(), commands.first().cloned());
        let cue = plan.len();
        plan.extend(commands.into_iter().map(Cue::Given));
        self.fork(plan, first);
        self.branches[trunk].position = resume;
        self.replan_from_here(cue);
    }

    fn fork(&mut self, plan: Vec<Cue>, command: Option<Command>) {
        self.leave_branch();
        let fork = Some((self.engine().now(), command.unwrap_or(Action::Settle(None).into())));
        self.branches.push(Branch::new(plan, fork));
        self.current = self.branches.len() - 1;
    }

    /// Forgets the future, and makes `cue` the next.
    fn replan_from_here(&mut self, cue: usize) {
        let first_of_cue = self.position() - self.cursor.beats_in_cue as usize;
        self.forget_after(self.position());
        // A checkpoint within a command that was cut short would carry on with the whole of it.
        self.checkpoints.forget_after(first_of_cue);
        self.cursor.begin(cue);
    }

    fn forget_after(&mut self, position: usize) {
        self.log.forget_after(position);
        self.checkpoints.forget_after(position);
        (self.halt, self.shortage) = (None, None);
        self.note_size();
    }

    /// A plan that leads exactly here. Each beat of an unfinished command was one due event.
    pub fn plan_so_far(&self) -> Vec<Cue> {
        let mut plan = self.plan()[..self.cursor.cue].to_vec();
        if self.cursor.beats_in_cue > 0 {
            let steps = Action::Step(self.cursor.beats_in_cue).into();
            plan.push(match self.next_cue().and_then(Cue::scene) {
                Some(scene) => Cue::Scripted(scene, Some(steps)),
                None => Cue::Given(steps),
            });
        }
        plan
    }

    /// The whole branch, as a plan that a file can hold.
    pub fn plan_to_save(&self) -> Vec<Cue> {
        let mut plan = self.plan().to_vec();
        if plan.last() == Some(&endless()) {
            let beats = self.explored() + 1 - self.log.start_of(plan.len() - 1);
            plan.pop();
            plan.push(Cue::Given(Action::Step(beats as u64).into()));
        }
        plan
    }

    /// Enters a branch where it was left.
    pub fn switch_to(&mut self, branch: usize) {
        self.turn_to(branch);
        self.enter(branch);
    }

    /// Goes to the start of a branch. Returns how far it had been explored, and where it was left.
    pub fn turn_to(&mut self, branch: usize) -> (usize, usize) {
        self.leave_branch();
        self.seek(0);
        self.forget_after(0);
        self.current = branch;
        (self.branches[branch].explored, self.branches[branch].position)
    }

    /// Further than the log goes, if the replay that entered the branch was stopped.
    fn ever_explored(&self) -> usize {
        self.explored().max(self.branches[self.current].explored)
    }

    pub fn route(&self) -> Route {
        let mut branches = self.branches.clone();
        let branch = &mut branches[self.current];
        (branch.position, branch.explored) = (self.position(), self.ever_explored());
        Route { branches, current: self.current }
    }

    /// Takes a new timeline to where another one of the same script stood, with all its branches.
    pub fn retrace(&mut self, route: Route) {
        self.branches = route.branches;
        self.enter(route.current);
    }

    fn enter(&mut self, branch: usize) {
        self.current = branch;
        self.seek(self.branches[branch].explored);
        self.seek(self.branches[branch].position);
    }

    fn leave_branch(&mut self) {
        let (position, explored) = (self.position(), self.ever_explored());
        let branch = &mut self.branches[self.current];
        (branch.position, branch.explored) = (position, explored);
    }
}
