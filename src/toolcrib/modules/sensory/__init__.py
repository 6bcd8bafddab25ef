"""Read the web and local documents: pages, search, APIs, feeds, PDFs, office files and pictures."""
