"""Every public function, page, REST call and command, timed once on one input."""
