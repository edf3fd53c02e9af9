"""The report's figures. A caption says what is plotted, and claims no finding."""
