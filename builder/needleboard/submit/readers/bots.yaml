bugbot:
  tool: Cursor Bugbot
  logins: ["cursor[bot]"]
  comment: bugbot run
  check: Cursor Bugbot
  finished: ["<!-- BUGBOT_REVIEW -->"]
  failures: ["Skipping Bugbot:", "Bugbot couldn't run"]
  severity: '\*\*(\w+) Severity\*\*'
  boilerplate: ['^<sup>(Reviewed by \[Cursor Bugbot\]|. Bugbot Autofix ).*']
  enable_in: Cursor's dashboard
claude:
  tool: Claude Code Review
  logins: ["claude[bot]"]
  comment: "@claude review"
  check: Claude Code Review
  failures: ["**Claude encountered an error"]
  boilerplate: ['^🤖 Generated with \[Claude Code\].*', '^<sub>- If this code review was useful.*']
  retrying: A new review of this commit has been queued automatically
  enable_in: Claude's admin settings
coderabbit:
  tool: CodeRabbit
  logins: ["coderabbitai[bot]"]
  comment: "@coderabbitai review"
  finished: ["**Actionable comments posted: ", "No actionable comments were generated", "<!-- This is an auto-generated comment by CodeRabbit for review status -->"]
  working:
    - review in progress by coderabbit.ai -->
    - Currently processing new changes in this PR
    # It says so on every new pull request, before it is called.
    - Auto reviews are disabled on
  failures:
    - failure by coderabbit.ai -->
    - skip review by coderabbit.ai -->
    - rate limited by coderabbit.ai
    - rate limited under our Fair Usage Limits Policy
  pause: '(?:Please wait|available in)\W+(?:(?P<minutes>\d{1,4}) minutes?)?(?: and )?(?:(?P<seconds>\d{1,4}) seconds?)?'
  severity: '_(?:🔴|🟠|🟡|🔵) (\w+)_'
  sections:
    - Prompt for (all review comments with )?AI Agents|Fix all issues with AI agents|Autofix( \(Beta\))?
    - Analysis chain|Verification (agent|inconclusive|successful)|Tools|Learnings (added|used)|(Additional )?context used
    - (Recent )?review (details|info)|Run configuration|Commits|Actions? performed|Tips|Share
  boilerplate:
    - '(?s)<!-- (walkthrough|tips|pre_merge_checks_walkthrough|finishing_touch_checkbox)_start -->(?:(?!<!-- \1_start).)*?<!-- \1_end -->'
    - '<summary>📝 Committable suggestion</summary>|^‼️ \*\*IMPORTANT\*\*\nCarefully review the code before committing.*'
    - '^ *[-*] \[ \] <!--.*|^✅ Addressed in commits? .*'
codex:
  tool: Codex
  logins: ["chatgpt-codex-connector[bot]"]
  comment: "@codex review"
  finished: ["### 💡 Codex Review", "Codex Review: Didn't find any major issues"]
  failures: [You have reached your Codex usage limits, "To use Codex here, [create"]
  severity: '!\[(P\d) Badge\]'
  sections: ["(ℹ️ )?About Codex in GitHub"]
  boilerplate: ['^Useful\? React with .*', '<sub><sub>!\[P\d Badge\]\(\S*\)</sub></sub> *']
copilot:
  tool: GitHub Copilot
  logins: ["copilot-pull-request-reviewer[bot]", Copilot]
  reviewer: copilot-pull-request-reviewer[bot]
  finished: ["<!-- ccr-overview-v2 -->", "## Pull request overview", " changed files in this pull request and generated "]
  failures:
    - Copilot wasn't able to review any files in this pull request
    - was unable to review this pull request
  limited: [Copilot was unable to run its full agentic]
  boilerplate: ['^💡 <a href="[^"]*custom-instructions.*']
  needs_actions: true
greptile:
  tool: Greptile
  logins: ["greptile-apps[bot]"]
  comment: "@greptileai review"
  enable_in: Greptile's dashboard, and wait until it has indexed them
  edits_description: true
  finished: ["<!-- greptile_summary -->", "Confidence Score: "]
  severity: '<img alt="(P\d)"'
  sections: [Prompt To Fix (All )?With AI]
  boilerplate: ["^Note: If this suggestion doesn't match your team's coding style.*"]
qodo:
  tool: Qodo
  logins:
    - qodo-code-review[bot]
    - qodo-free-for-open-source-projects[bot]
    - qodo-merge-pro[bot]
    - qodo-merge-for-open-source[bot]
  comment: /agentic_review
  finished: ["<code>🐞 Bugs (", "## PR Reviewer Guide"]
  sections: [Agent prompt, Relevance, Context, Tip of the day]
