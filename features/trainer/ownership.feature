@founding
Feature: Who owns an override
  Users, platforms and Kueue all adjust the same TrainJob through its list of overrides. Unless each override has an
  owner, one party's change undoes another's: Kueue cannot take back its placement without guessing which entries are
  its own. From Trainer 2.2 each override names its manager. These rules say what that name does and does not protect.

  @OWN-01
  Rule: Every override names its manager
    Source: trainer#3309, trainer:pkg/apis/trainer/v1alpha1/trainjob_types.go
    Releases: Trainer from v2.2.0

    @OWN-01/missing
    Scenario: An override with no manager is refused
      When a TrainJob "train" is tried with these overrides:
        | manager | sets                 |
        |         | selector "pool=blue" |
      Then the request is refused because of "422*[0].manager"

    @OWN-01/empty
    Scenario: An override with an empty manager is refused
      When a TrainJob "train" is tried with manager ""
      Then the request is refused because of "422*[0].manager"

    @OWN-01/named
    Scenario: An override with a manager is accepted
      When a TrainJob "train" is tried with selector "pool=blue" in override "example.com/alice"
      Then "train" has overrides "example.com/alice"

  @OWN-02
  Rule: A manager is a domain and a path
    Source: trainer#3309, trainer:pkg/runtime/framework/plugins/jobset/jobset.go
    Releases: Trainer from v2.2.0

    @OWN-02/bare-name
    Scenario: A bare user name is refused as a manager
      When a TrainJob "train" is tried with overrides "example.com/alice"
      Then the request is accepted
      When a TrainJob "train" is tried with overrides "alice"
      Then the request is refused because of "domain-prefixed path"

  @OWN-03
  Rule: The manager is stored as it was sent, whoever sends it
    Source: trainer#3309, trainer:pkg/webhooks/trainjob_webhook.go
    Releases: Trainer from v2.2.0

    @OWN-03/two-users
    Scenario: Two users who name the same manager both get it back
      Given the user is "ktconform.example/alice"
      And a suspended TrainJob "first" with selector "pool=blue" in override "example.com/platform"
      And the user is "ktconform.example/bob"
      When a suspended TrainJob "second" is created with selector "pool=blue" in override "example.com/platform"
      Then "first" has overrides "example.com/platform"
      And "second" has overrides "example.com/platform"

  @OWN-04
  Rule: A manager has one override at most
    Source: trainer#3309, trainer:pkg/apis/trainer/v1alpha1/trainjob_types.go
    Releases: Trainer from v2.2.0

    @OWN-04/twice
    Scenario: The same manager twice is refused
      When a TrainJob "train" is tried with these overrides:
        | manager           | sets                 |
        | example.com/alice | selector "pool=blue" |
        | example.com/alice | selector "zone=east" |
      Then the request is refused because of "[1]: Duplicate value"

    @OWN-04/two-managers
    Scenario: Two managers have an override each
      When a TrainJob "train" is tried with these overrides:
        | manager           | sets                 |
        | example.com/alice | selector "pool=blue" |
        | example.com/bob   | selector "zone=east" |
      Then "train" has overrides "example.com/alice, example.com/bob" in that order

  @OWN-05
  Rule: A TrainJob has sixteen overrides at most
    Where Kueue is installed, its own is one of them.

    Source: trainer#3309, trainer:pkg/apis/trainer/v1alpha1/trainjob_types.go
    Releases: Trainer from v2.2.0

    @OWN-05/limit
    Scenario: The sixteenth override is accepted and the seventeenth is not
      Given a suspended TrainJob "train"
      When "train" is given override count 16
      Then "train" has override count 16
      When "train" is given override count 17
      Then the request is refused because of "Too many"

  @OWN-06
  Rule: Server-side apply owns overrides one by one
    Source: trainer#2856, trainer#3309
    Releases: Trainer from v2.2.0

    Background:
      Given a suspended TrainJob "train"
      And the client "alice" applies selector "pool=blue" in override "example.com/alice" to "train"
      And the client "bob" applies selector "zone=east" in override "example.com/bob" to "train"

    @OWN-06/side-by-side
    Scenario: Two clients each keep their own override
      Then "train" has overrides "example.com/alice, example.com/bob"
      And the JobSet of "train" has selector "pool=blue, zone=east"

    @OWN-06/conflict
    Scenario: Applying a change to another client's override is a conflict
      When the client "bob" applies selector "pool=green" in override "example.com/alice" to "train"
      Then the request is refused because of "409*conflict*alice"

    @OWN-06/withdrawal
    Scenario: Withdrawing one override leaves the other
      When the client "bob" applies no overrides to "train"
      Then "train" has overrides "example.com/alice"
      And the override "example.com/alice" of "train" has selector "pool=blue"

  @OWN-07
  Rule: The older lists of overrides are owned as a whole
    This is the limit that managers were brought in to lift.

    Source: trainer#2856
    Releases: Trainer before v2.2.0

    @OWN-07/conflict
    Scenario: A second client cannot apply an override of its own
      Given a suspended TrainJob "train"
      And the client "alice" applies selector "pool=blue" in override "example.com/alice" to "train"
      When the client "bob" applies selector "zone=east" in override "example.com/bob" to "train"
      Then the request is refused because of "409*conflict*alice*Overrides"

  @OWN-08
  Rule: A new override is given the time, unless it brings its own
    Source: trainer#3319, trainer#3363
    Releases: Trainer from v2.2.0
    Known violation: A new override gets no time
      Harm: wrong detail
      In: Trainer before v2.2.0-rc.1
      Scenarios: stamped
      Step: the override
      Seen: no time
      Report: trainer#3363

    @OWN-08/stamped
    Scenario: An override with no time gets one
      When a TrainJob "train" is tried with selector "pool=blue" in override "example.com/alice"
      Then the override "example.com/alice" of "train" has time "20*Z"

    @OWN-08/supplied
    Scenario: A time that is supplied is kept
      When a TrainJob "train" is tried with time "2020-01-01T00:00:00Z" in override "example.com/alice"
      Then the override "example.com/alice" of "train" has time "2020-01-01T00:00:00Z"

  @OWN-09
  Rule: An edit renews the time of the edited override alone
    Source: trainer#3363
    Releases: Trainer from v2.2.0-rc.1

    @OWN-09/edited-only
    Scenario: The other override keeps its time
      Given a suspended TrainJob "train" with these overrides:
        | manager           | sets                                                 |
        | example.com/alice | selector "pool=blue" and time "2020-01-01T00:00:00Z" |
        | example.com/bob   | selector "zone=east" and time "2020-01-01T00:00:00Z" |
      When the override "example.com/alice" of "train" is given selector "pool=green"
      Then the override "example.com/alice" of "train" has time "20*Z" and no time "2020*"
      And the override "example.com/bob" of "train" has time "2020-01-01T00:00:00Z"

  @OWN-10
  Rule: A client cannot rewrite the time of an override that it does not change
    Source: trainer#3363
    Releases: Trainer from v2.2.0-rc.1

    @OWN-10/time-only
    Scenario: A change to the time alone is accepted and has no effect, even on a running job
      Given a TrainJob "train" with these overrides:
        | manager           | sets                                                 |
        | example.com/alice | selector "pool=blue" and time "2020-01-01T00:00:00Z" |
      And "train" is running
      When the override "example.com/alice" of "train" is given time "2021-01-01T00:00:00Z"
      Then the override "example.com/alice" of "train" has time "2020-01-01T00:00:00Z"

  @OWN-11
  Rule: A missing manager becomes the requesting user, and stays so
    A draft of the design proposed this, and no release has it. The day one does, this passes and OWN-01 no longer applies.

    Source: trainer#3020, trainer#2856
    Status: proposed
    Replaces: OWN-01
    Releases: Trainer from v2.2.0
    Declined:
      Step: a suspended TrainJob "train" is created
      Seen: spec.runtimePatches[0].manager: Required value

    @OWN-11/two-users
    Scenario: Each user's override is named after that user, whoever updates the TrainJob later
      Given the user is "ktconform.example/alice"
      When a suspended TrainJob "train" is created with these overrides:
        | manager | sets                 |
        |         | selector "pool=blue" |
      Then "train" has overrides "ktconform.example/alice"
      Given the user is "ktconform.example/bob"
      When "train" gains label "team=vision"
      And a suspended TrainJob "other" is created with these overrides:
        | manager | sets                 |
        |         | selector "pool=blue" |
      Then "train" has overrides "ktconform.example/alice"
      And "other" has overrides "ktconform.example/bob"

  @OWN-12
  Rule: The draft's optional manager on Pod template overrides does not exist
    The design was merged with such a field, defaulting to an unknown manager. Runtime patches replaced it before any release.

    Source: trainer#3020, trainer#3309
    Status: superseded

    @OWN-12/absent
    Scenario: The field is unknown
      When a TrainJob "train" is tried with field "spec.podTemplateOverrides: [{manager: example.com/alice, targetJobs: [{name: node}]}]"
      Then the request is refused because of "unknown field*spec.podTemplateOverrides"

  @OWN-13
  Rule: Nobody can edit or remove another manager's override
    This was asked for, and no release looks at who makes a request.

    Source: trainer#2856, trainer#3020
    Status: proposed
    Releases: Trainer from v2.2.0
    Declined:
      Step: the request is refused
      Seen: accepted

    Scenario Outline: Another user cannot <act> an override that its manager can edit
      Given the user is "ktconform.example/alice"
      And a suspended TrainJob "train" with selector "pool=blue" in override "ktconform.example/alice"
      And the override "ktconform.example/alice" of "train" is given selector "pool=green"
      And the user is "ktconform.example/bob"
      And "train" gains label "team=vision"
      When "train" is given <change>
      Then the request is refused because of "*"
      And the override "ktconform.example/alice" of "train" has selector "pool=green"

      Examples:
        | id     | act    | change                                                    |
        | edit   | edit   | selector "pool=red" in override "ktconform.example/alice" |
        | remove | remove | no overrides                                              |

  @OWN-14
  Rule: The manager of an override cannot be renamed
    Trainer's guide calls the manager immutable. A rename is how one party would take over another's override.

    Source: trainer:docs/operator-guides/runtime-patches.md@v2.3.0
    Releases: Trainer from v2.2.0
    Known violation: A renamed manager counts as a new override, and is accepted (D11)
      Harm: missing check
      In: Trainer
      Step: the request is refused
      Seen: accepted
      Report: none known

    @OWN-14/rename
    Scenario: A rename is refused, even while the job is suspended
      Given a suspended TrainJob "train" with selector "pool=blue" in override "example.com/alice"
      When the override "example.com/alice" of "train" is given manager "example.com/bob"
      Then the request is refused because of "immutable"
