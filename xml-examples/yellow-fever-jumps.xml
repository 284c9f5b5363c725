<?xml version="1.0" encoding="UTF-8"?>
<!-- Counting migrations: an asymmetric discrete trait, with Markov jumps and rewards. -->
<!--
  How often has the virus moved, and how long has it spent where? The columns c_moves[1] and c_fromBrazil[1] count
  moves over the whole tree. The columns c_inAndes[1] and c_inBrazil[1] are years, summed over its branches. The
  region North is Colombia, Panama and Venezuela.

  The data are the first 450 sites of 12 prM/E sequences of yellow fever virus, sampled in the Americas from 1954 to
  2000. Each name starts with its GenBank accession. They come from BEAST's example alignment, which draws on Bryant,
  Holmes and Barrett (2007), Out of Africa: a molecular perspective on the introduction of yellow fever virus into the
  Americas, PLoS Pathogens 3:e75.
-->
<beast version="1.10.4">

  <taxa id="taxa">
    <taxon id="AY540489_Venezuela_1998">
      <date value="1998" direction="forwards" units="years"/><attr name="region">North</attr>
    </taxon>
    <taxon id="AY540486_Trinidad_1995">
      <date value="1995" direction="forwards" units="years"/><attr name="region">Trinidad</attr>
    </taxon>
    <taxon id="AY540481_Trinidad_1979">
      <date value="1979" direction="forwards" units="years"/><attr name="region">Trinidad</attr>
    </taxon>
    <taxon id="AY540479_Panama_1974">
      <date value="1974" direction="forwards" units="years"/><attr name="region">North</attr>
    </taxon>
    <taxon id="AY540474_Colombia_2000">
      <date value="2000" direction="forwards" units="years"/><attr name="region">North</attr>
    </taxon>
    <taxon id="AY540472_Brazil_1996">
      <date value="1996" direction="forwards" units="years"/><attr name="region">Brazil</attr>
    </taxon>
    <taxon id="AY540459_Brazil_1984">
      <date value="1984" direction="forwards" units="years"/><attr name="region">Brazil</attr>
    </taxon>
    <taxon id="AY540443_Brazil_1962">
      <date value="1962" direction="forwards" units="years"/><attr name="region">Brazil</attr>
    </taxon>
    <taxon id="AY540437_Brazil_1954">
      <date value="1954" direction="forwards" units="years"/><attr name="region">Brazil</attr>
    </taxon>
    <taxon id="AY540434_Bolivia_1999">
      <date value="1999" direction="forwards" units="years"/><attr name="region">Andes</attr>
    </taxon>
    <taxon id="AY161951_Peru_1999">
      <date value="1999" direction="forwards" units="years"/><attr name="region">Andes</attr>
    </taxon>
    <taxon id="AY161928_Peru_1977">
      <date value="1977" direction="forwards" units="years"/><attr name="region">Andes</attr>
    </taxon>
  </taxa>

  <alignment id="alignment" dataType="nucleotide">
    <sequence>
      <taxon idref="AY540489_Venezuela_1998"/>
      AGAGAAGAGCCTGATGACATAGACTGTTGGTGCTATGGAGTGGAAAATGTCAGAGTCGCTTATGGCAAGTGTGATTCAGCGGGTAGGTCAAGAAGGTCCAGAAGGGCCATTGACTTACCCACACATGAAAATCATGGCTTAAAGACCCGGCAAGAAAAGTGGATGACTGGAAGAATGGGCGAGAGACAGCTGCAGAAAATTGAAAGATGGCTGGTGAGGAACCCCTTCTTTGCGGCAACAGCCTTGGCCATTGCCTACCTGGTGGGGAGCAATATGACGCAACGAGTTGTCATAGCCCTGCTAGTCTTGGCTGTTGGCCCAGCCTATTCGGCTCACTGTATAGGAATAACCGACAGGGATTTCATTGAGGGGGTGCATGGGGGAACCTGGGTTTCAGCCACCTTGGAACAGGACAAGTGTGTCACTGTGATGGCCCCCGACAAGCCTTCA
    </sequence>
    <sequence>
      <taxon idref="AY540486_Trinidad_1995"/>
      AGAGAAGAGCCTGATGACATAGACTGCTGGTGTTATGGAGTGGAAAATGTCAGAGTCGCCTATGGCAAGTGTGATTCAGCGGGTAGGTCAAGAAGGTCCAGAAGGGCCATTGACTTACCCACACATGAAAATCATGGCTTAAAGACCCGGCAAGAAAAGTGGATGACTGGAAGAATGGGCGAGAGACAGCTGCAGAAAATTGAAAGATGGCTGGTGAGGAACCCCTTTTTTGCGGCAACAGCCCTGGCCATTGCCTACCTGGTGGGGAGCAACATGACGCAACGAGTTGTCATAGCCTTGCTAGTCTTGGCTGTTGGCCCAGCCTATTCGGCTCACTGTATAGGAATAACCGACAGGGACTTCATTGAGGGGGTGCATGGGGGAACCTGGGTTTCAGCCACCTTGGAACAGGACAAGTGTGTCACTGTGATGGCCCCCGACAAGCCTTCA
    </sequence>
    <sequence>
      <taxon idref="AY540481_Trinidad_1979"/>
      AGAGAAGAGCCTGATGACATAGACTGTTGGTGTTATGGAGTGGAAAATGTCAGAGTCGCTTATGGCAAGTGTGATTCAGCGGGTAGGTCAAGAAGGTCCAGAAGGGCCATTGACTTACCTACACATGAAAATCATGGCTTAAAGACCCGGCAAGAAAAGTGGATGACCGGAAGAATGGGCGAGAGACAGCTGCAGAAAATTGAAAGATGGCTGGTGAGGAACCCCTTTTTTGCGGCAACAGCCTTGGCCATTGCCTACCTGGTGGGGAGCAACATGACGCAACGAGTTGTCATAGCCCTGCTAGTCTTGGCTGTTGGCCCAGCCTACTCGGCTCACTGTATAGGAATAACCGACAGGGATTTCATTGAGGGGGTGCATGGGGGAACCTGGGTCTCAGCCACCTTGGAACAGGACAAGTGTGTCACTGTGATGGCCCCCGACAAGCCTTCA
    </sequence>
    <sequence>
      <taxon idref="AY540479_Panama_1974"/>
      AGAGAAGAGCCTGATGACATAGATTGTTGGTGTTATGGAGTGGAAAATGTCAGAGTCGCTTATGGCAAGTGTGATTCAGCGGGTAGGTCAAGAAGGTCCAGAAGGGCCATTGACTTACCCACACATGAAAATCATGGCTTAAAGACCCGGCAAGAAAAGTGGATGACCGGAAGAATGGGCGAGAGACAGCTGCAGAAAATTGAAAGATGGCTGGTAAGGAACCCCTTTTTTGCGGCAACAGCCTTGGCCATTGCCTACCTGGTGGGGAGCAATATGACGCAACGAGTTGTGATAGCCCTGCTAGTCTTGGCTGTTGGCCCAGCCTATTCGGCTCACTGTATAGGAATAACCGACAGGGATTTCATTGAGGGGGTGCATGGGGGAACCTGGGTTTCAGCCACCTTGGAACAGGACAAGTGTGTCACTGTGATGGCCCCCGACAAGCCTTCA
    </sequence>
    <sequence>
      <taxon idref="AY540474_Colombia_2000"/>
      AGAGAAGAGCCTGATGACATAGACTGTTGGTGTTATGGAGTGGAAAATGTCAGAGTCGCTTATGGCAAGTGTGATTCAGCTGGTAGGTCAAGAAGGTCTAGAAGGGCCATTGACTTACCCACACATGAAAATCATGGCTTAAAGACTCGGCATGAAAAGTGGATGACCGGAAGAATGGGCGAGAGACAACTGCAAAAAATTGAAAGATGGCTGGTAAGGAACCCCTTTTTTGCAGCAACAGCCTTGGCCATTGCCTACCTGGTGGGGAGCAACATGACGCAACGAGTTGTCATAGCCCTGCTAGTCTTGGCTGTTGGCCCTGCCTATTCGGCTCACTGTATAGGAATAACTGACAGGGATTTCATTGAGGGGGTACATGGGGGAACCTGGGTTTCAGCCACCTTGGAACAGGACAAGTGTGTCACTGTGATGGCCCCCGACAAGCCTTCA
    </sequence>
    <sequence>
      <taxon idref="AY540472_Brazil_1996"/>
      AGAGAAGAGCCTGATGACATAGACTGCTGGTGTTATGGAGTGGAAAATGTCAGAGTCGCTTATGGCAAGTGTGATTCAGCTGGTAGGTCAAGAAGGTCCAGAAGGGCCATTGACTTACCCACACATGAAAATCATGGCTTAAAGACTCGGCAAGAAAAGTGGATGACCGGAAGAATGGGCGAGAGACAGCTGCAGAAAATTGAAAGATGGCTGGTAAGGAACCCCTTTTTTGCAGCAACAGCCCTGGCCATTGCCTACCTGGTGGGGAGCAACATGACGCAACGAGTCGTCATAGCCCTGCTGGTCTTGGCTGTTGGCCCAGCCTATTCGGCTCACTGTATAGGAATAACTGACAGGGATTTCATTGAGGGGGTGCATGGGGGGACCTGGGTTTCAGCCACCTTGGAACAGGACAAGTGCGTCACTGTGATGGCTCCCGACAAGCCTTCA
    </sequence>
    <sequence>
      <taxon idref="AY540459_Brazil_1984"/>
      AGAGAAGAGCCTGATGACATAGACTGCTGGTGTTATGGAGTGGAAAATGTCAGAGTCGCTTATGGCAAGTGTGATTCAGCTGGTAGGTCAAGAAGGTCCAGAAGGGCCATTGACTTACCCACACATGAAAATCATGGCTTAAAGACTCGGCAAGAAAAGTGGATGACCGGGAGAATGGGCGAGAGACAGCTGCAGAAAATTGAAAGATGGCTGGTAAGGAACCCTTTTTTTGCAGCAACAGCCTTGGCCATTGCCTACCTGGTGGGGAGCAACATGACGCAACGAGTTGTCATAGCCCTGCTAGTCTTGGCTGTTGGCCCAGCCTATTCGGCTCACTGTATAGGAATAACTGACAGGGACTTCATTGAGGGGGTGCATGGGGGAACCTGGGTTTCAGCCACCTTGGAACAGGACAAGTGTGTCACTGTGATGGCCCCCGACAAGCCTTCA
    </sequence>
    <sequence>
      <taxon idref="AY540443_Brazil_1962"/>
      AGAGAAGAGCCTGATGACATAGATTGCTGGTGTTATGGGGTGGAAAATGTCAGAGTTGCTTATGGCAAGTGTGATTCAGCGGGTAGGTCAAGAAGGTCTAGAAGGGCCATTGATTTACCCACACATGAAAATCATGGTTTAAAGACTCGGCAAGAAAAGTGGATGACTGGGAGAATGGGCGAGAGACAGCTGCAAAAAATTGAAAGATGGCTGGTAAGGAACCCCTTTTTTGCGGTGACAGCCTTGGCCATTGCCTACCTGGTGGGAAGCAACATGACGCAACGAGTTGTCATAGCCCTACTGGTCTTGGCTGTTGGCCCAGCCTATTCGGCTCACTGCATAGGAATAACTGACAGGGATTTCATTGAGGGGGTGCACGGGGGAACCTGGGTCTCAGCCACCTTGGAACAGGACAAGTGTGTCACTGTGATGGCCCCCGATAAGCCCTCA
    </sequence>
    <sequence>
      <taxon idref="AY540437_Brazil_1954"/>
      AGAGAAGAGCCTGATGACATAGATTGCTGGTGTTATGGGGTGGAAAATGTCAGAGTTGCTTATGGCAAGTGTGATTCAGCGGGTAGGTCAAGAAGGTCTAGAAGGGCCATTGATTTGCCCACACATGAAAATCATGGTTTAAAGACTCGGCAAGAAAAGTGGATGACTGGGAGAATGGGCGAGAGACAGCTGCAAAAAATTGAAAGATGGCTGGTAAGGAACCCCTTTTTTTCGGTGACAGCCTTGGCCATTGCCTACCTGGTGGGAAGCAACATGACGCAACGAGTTGTCATAGCCCTACTGGTCTTGGCTGTTGGCCCAGCCTATTCGGCTCACTGCATAAGAATAACTGACAGGGATTTCATTGAGGGGGTGCACGGGGGAACCTGGGTCTCAGCCACCTTGGAACAAGACAAGTGTGTCACTGTGATGGCCCCCGACAAGCCTTCA
    </sequence>
    <sequence>
      <taxon idref="AY540434_Bolivia_1999"/>
      AGAGAAGAGCCTGATGACATAGATTGCTGGTGTTATGGAGTGGAAAATGTTAGGGTTGCTTATGGCAAGTGTGATTCAGCGGGTAGGTCAAGAAGGTCTAGAAGAGCCATCGACTTACCCACACATGAAAACCATGGTTTGAAGACTCGGCAGGAGAAATGGATGACTGGAAGAATGGGCGAGAGACAATTGCAGAAAATCGAAAGATGGCTAGTGAGGAACCCCTTTTTTGCGGTGACAGCCTTAGCTATTGCTTATTTAGTGGGGAGCAACATGACGCAACGAGTTGTGATTGCCTTGCTAGTTTTGGCTGTTGGCCCAGCCTACTCGGCTCACTGCATAGGAATAACTGACAGGGATTTCATTGAGGGGGTGCATGGAGGAACCTGGGTCTCAGCCACTCTGGAACAGGACAAGTGTGTTACTGTGATGGCCCCTGACAAGCCTTCA
    </sequence>
    <sequence>
      <taxon idref="AY161951_Peru_1999"/>
      AGAGAAGAGCCTGATGACATAGATTGTTGGTGCTATGGAGTGGAAAATGTTAGGGTTGCTTATGGCAAGTGTGATTCAACGGGTAGGTCAAGAAGGTCTAGAAGGGCCATCGATTTACCCACACATGAAAACCATGGTTTGAAGACTCGGCAGGAAAAGTGGATGACTGGAAGAATGGGCGAGAGACAATTGCAGAATATTGAAAGATGGCTAGTGAGGAACCCCTTTTTTGCAGTGACAGCCTTAGCTATTGCTTATTTAGTGGGGAGCAACATGACGCAACGAGTTGTGATCGCCTTGCTGGTTTTGGCTGTTGGCCCAGCCTATTCGGCTCACTGCATAGGAATAACTGACAGGGATTTCATTGAGGGGGTGCATGGAGGAACTTGGGTTTCAGCCACTTTGGAACAGGACAAGTGTGTTACCGTGATGGCCCCTGACAAGCCCTCA
    </sequence>
    <sequence>
      <taxon idref="AY161928_Peru_1977"/>
      AGAGAAGAGCCTGATGACATAGATTGTTGGTGTTATGGAGTGGAAAATGTTAGGGTTGCTTATGGCAAGTGTGATTCAGCGGGTAGGTCAAGAAGGTCTAGAAGGGCCATCGATTTACCCACACATGAAAACCATGGTTTGAAGACTCGGCAAGAAAAGTGGATGACTGGAAGAATGGGCGAGAGACAATTGCAGAAAATTGAAAGATGGCTAGTGAGGAACCCCTTTTTTGCGGTGACAGCCTTAGCTATTGCTTATTTGGTGGGGAGCAACATGACGCAACGAGTTGTGATTGCCTTGCTGGTTTTGGCTGTTGGCCCAGCCTATTCGGCTCACTGCATAGGAATAACTGATAGGGATTTCATTGAGGGGGTGCATGGAGGAACTTGGGTCTCAGCCACTTTGGAACAGGACAAGTGTGTTACTGTGATGGCCCCTGACAAACCCTCA
    </sequence>
  </alignment>
  <patterns id="patterns" from="1" strip="false"><alignment idref="alignment"/></patterns>

  <generalDataType id="regions">
    <state code="Andes"/>
    <state code="Brazil"/>
    <state code="North"/>
    <state code="Trinidad"/>
  </generalDataType>
  <attributePatterns id="region.pattern" attribute="region">
    <taxa idref="taxa"/>
    <generalDataType idref="regions"/>
  </attributePatterns>

  <constantSize id="constant" units="years">
    <populationSize><parameter id="popSize" value="80.0" lower="0.0"/></populationSize>
  </constantSize>

  <coalescentSimulator id="startingTree">
    <taxa idref="taxa"/>
    <constantSize idref="constant"/>
  </coalescentSimulator>
  <treeModel id="tree">
    <coalescentTree idref="startingTree"/>
    <rootHeight><parameter id="rootHeight"/></rootHeight>
    <nodeHeights internalNodes="true"><parameter id="heightsBelowRoot"/></nodeHeights>
    <nodeHeights internalNodes="true" rootNode="true"><parameter id="allHeights"/></nodeHeights>
  </treeModel>
  <treeLengthStatistic id="treeLength"><treeModel idref="tree"/></treeLengthStatistic>
  <coalescentLikelihood id="coalescent">
    <model><constantSize idref="constant"/></model>
    <populationTree><treeModel idref="tree"/></populationTree>
  </coalescentLikelihood>

  <strictClockBranchRates id="clock">
    <rate><parameter id="clock.rate" value="0.0004" lower="0.0"/></rate>
  </strictClockBranchRates>

  <HKYModel id="hky">
    <frequencies>
      <frequencyModel dataType="nucleotide">
        <frequencies><parameter id="frequencies" value="0.27 0.21 0.29 0.23"/></frequencies>
      </frequencyModel>
    </frequencies>
    <kappa><parameter id="kappa" value="10.0" lower="0.0"/></kappa>
  </HKYModel>
  <siteModel id="sites">
    <substitutionModel><HKYModel idref="hky"/></substitutionModel>
  </siteModel>

  <treeDataLikelihood id="treeLikelihood" useAmbiguities="false">
    <partition>
      <patterns idref="patterns"/>
      <siteModel idref="sites"/>
    </partition>
    <treeModel idref="tree"/>
    <strictClockBranchRates idref="clock"/>
  </treeDataLikelihood>

  <!-- Twelve rates: first from each state to the later ones, and then the same pairs in reverse. -->
  <generalSubstitutionModel id="region.model">
    <generalDataType idref="regions"/>
    <frequencies>
      <frequencyModel id="region.frequencies.model" normalize="true">
        <generalDataType idref="regions"/>
        <frequencies><parameter id="region.frequencies" dimension="4"/></frequencies>
      </frequencyModel>
    </frequencies>
    <rates><parameter id="region.rates" dimension="12" value="1.0" lower="0.0"/></rates>
  </generalSubstitutionModel>
  <siteModel id="region.sites">
    <substitutionModel><generalSubstitutionModel idref="region.model"/></substitutionModel>
  </siteModel>
  <strictClockBranchRates id="region.clock">
    <rate><parameter id="region.clock.rate" value="0.01" lower="0.0"/></rate>
  </strictClockBranchRates>
  <markovJumpsTreeLikelihood id="region.likelihood" stateTagName="region.states" useUniformization="true">
    <attributePatterns idref="region.pattern"/>
    <treeModel idref="tree"/>
    <siteModel idref="region.sites"/>
    <generalSubstitutionModel idref="region.model"/>
    <strictClockBranchRates idref="region.clock"/>
    <frequencyModel id="region.rootFrequencies.model" normalize="true">
      <generalDataType idref="regions"/>
      <frequencies><parameter id="region.rootFrequencies" dimension="4"/></frequencies>
    </frequencyModel>
    <!-- A 1 in row i and column j counts the moves from state i to state j. -->
    <parameter id="moves" value="0 1 1 1  1 0 1 1  1 1 0 1  1 1 1 0"/>
    <parameter id="fromBrazil" value="0 0 0 0  1 0 1 1  0 0 0 0  0 0 0 0"/>
    <rewards>
      <parameter id="inAndes" value="1 0 0 0"/>
      <parameter id="inBrazil" value="0 1 0 0"/>
    </rewards>
  </markovJumpsTreeLikelihood>

  <operators id="operators">
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="kappa"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="clock.rate"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="popSize"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="24"><parameter idref="region.rates"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="region.clock.rate"/></scaleOperator>
    <deltaExchange delta="0.3" weight="8"><parameter idref="region.rootFrequencies"/></deltaExchange>
    <upDownOperator scaleFactor="0.9" weight="8">
      <up><parameter idref="allHeights"/></up>
      <down><parameter idref="clock.rate"/></down>
    </upDownOperator>
    <scaleOperator scaleFactor="0.75" weight="4"><parameter idref="rootHeight"/></scaleOperator>
    <uniformOperator weight="15"><parameter idref="heightsBelowRoot"/></uniformOperator>
    <!-- These keep one node as the root. If another takes its place, BEAST's counts and rewards gain a stale branch. -->
    <narrowExchange weight="15"><treeModel idref="tree"/></narrowExchange>
    <wideExchange weight="3"><treeModel idref="tree"/></wideExchange>
    <wilsonBalding weight="3"><treeModel idref="tree"/></wilsonBalding>
  </operators>

  <mcmc id="mcmc" chainLength="300000" autoOptimize="true" operatorAnalysis="yellow-fever-jumps.ops">
    <joint id="joint">
      <prior id="prior">
        <logNormalPrior mu="2.0" sigma="1.0" offset="0.0"><parameter idref="kappa"/></logNormalPrior>
        <logNormalPrior mu="-7.8" sigma="0.25" offset="0.0"><parameter idref="clock.rate"/></logNormalPrior>
        <logNormalPrior mu="4.5" sigma="0.7" offset="0.0"><parameter idref="popSize"/></logNormalPrior>
        <coalescentLikelihood idref="coalescent"/>
        <gammaPrior shape="2.0" scale="0.5" offset="0.0"><parameter idref="region.rates"/></gammaPrior>
        <logNormalPrior mu="-4.5" sigma="0.6" offset="0.0"><parameter idref="region.clock.rate"/></logNormalPrior>
        <dirichletPrior alpha="2.0" sumsTo="1.0"><parameter idref="region.rootFrequencies"/></dirichletPrior>
      </prior>
      <likelihood id="likelihood">
        <treeDataLikelihood idref="treeLikelihood"/>
        <markovJumpsTreeLikelihood idref="region.likelihood"/>
      </likelihood>
    </joint>
    <operators idref="operators"/>

    <log id="screenLog" logEvery="30000">
      <column label="Joint" dp="4" width="12"><joint idref="joint"/></column>
      <column label="rootHeight" sf="6" width="12"><parameter idref="rootHeight"/></column>
    </log>

    <log id="fileLog" logEvery="200" fileName="yellow-fever-jumps.log">
      <joint idref="joint"/>
      <prior idref="prior"/>
      <likelihood idref="likelihood"/>
      <parameter idref="rootHeight"/>
      <treeLengthStatistic idref="treeLength"/>
      <parameter idref="popSize"/>
      <parameter idref="clock.rate"/>
      <parameter idref="kappa"/>
      <parameter idref="region.clock.rate"/>
      <parameter idref="region.rates"/>
      <parameter idref="region.rootFrequencies"/>
      <ancestralTrait name="rootRegion" traitName="region.states">
        <treeModel idref="tree"/>
        <markovJumpsTreeLikelihood idref="region.likelihood"/>
      </ancestralTrait>
      <markovJumpsTreeLikelihood idref="region.likelihood"/>
    </log>

    <logTree id="treeLog" logEvery="200" nexusFormat="true" fileName="yellow-fever-jumps.trees" sortTranslationTable="true">
      <treeModel idref="tree"/>
      <trait name="rate" tag="rate"><strictClockBranchRates idref="clock"/></trait>
      <trait name="region.states" tag="region"><markovJumpsTreeLikelihood idref="region.likelihood"/></trait>
      <joint idref="joint"/>
    </logTree>
  </mcmc>
</beast>
