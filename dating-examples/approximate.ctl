* Primate divergence times, in units of 100 million years, under independent rates and the approximate likelihood.
* The calibrations show the notation, and are no review of the fossil record.
* The data are mitochondrial genes of Hayasaka, Gojobori and Horai (1988), Molecular Biology and Evolution 5:626.
* The first locus has the first two codon positions and the tRNAs, and the second has the third positions.

        seed = 1
     seqfile = primates.phy
    treefile = primates.tree
    mcmcfile = mcmc.txt
     outfile = out.txt
       ndata = 2
     usedata = 2          * Ferine makes in.BV if it is not there
       clock = 2
       model = 4          * HKY85
       alpha = 0.5
       ncatG = 4
     BDparas = 1 1 0.1
 rgene_gamma = 2 2 1
sigma2_gamma = 1 10 1
       print = 1
      burnin = 2000
    sampfreq = 4
     nsample = 4000
