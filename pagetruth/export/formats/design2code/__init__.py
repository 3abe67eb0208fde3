"""The design2code format: screenshots beside HTML that stands alone."""
