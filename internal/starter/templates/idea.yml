name: Idea to debate
description: Describe an idea, so that it can be tested before anything is built.
body:
  - type: markdown
    attributes:
      value: The issue's title is the idea's title. Once it is filed, anyone with write access can comment `/gauntlet debate`.
  - type: textarea
    id: description
    attributes:
      label: Description
      description: What is the idea, in a few sentences?
    validations:
      required: true
  - type: textarea
    id: intent
    attributes:
      label: Intent
      description: What would be different once it is done?
    validations:
      required: true
  - type: textarea
    id: purpose
    attributes:
      label: Purpose
      description: Which problem does it solve, and how do you know that the problem is real?
    validations:
      required: true
  - type: textarea
    id: beneficiary
    attributes:
      label: Beneficiary
      description: Who gains, and what do they do today?
    validations:
      required: true
  - type: textarea
    id: capabilities
    attributes:
      label: Capabilities
      description: What must it be able to do?
    validations:
      required: true
  - type: textarea
    id: constraints
    attributes:
      label: Constraints
      description: What limits it, such as time, money, or things that must not change?
    validations:
      required: true
  - type: textarea
    id: urgency
    attributes:
      label: Urgency
      description: Why now, and what happens if it waits?
    validations:
      required: true
  - type: textarea
    id: success_test
    attributes:
      label: Success test
      description: What would you measure or observe to know that it worked?
    validations:
      required: true
  - type: input
    id: category
    attributes:
      label: Category
      description: What kind of work is it, such as a feature, a fix or research?
    validations:
      required: true
